"""What the readers share: their contract, and decoders for text, tables and binary logs."""
