"""Turn a folder of ML training runs into a searchable static site."""
