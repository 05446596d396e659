"""The MkDocs build, the plugin and publishing."""
