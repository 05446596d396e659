"""How much one file may hold. Each limit is far above real logs, and is refused quickly."""

MEGABYTE = 2**20

TEXT_BYTES = 1024 * MEGABYTE  # a table, a console log or a JSON file, each read whole
YAML_BYTES = 16 * MEGABYTE  # YAML parses a hundred times slower than JSON
LINE_BYTES = 64 * MEGABYTE  # one line of a table or of JSON lines
RECORD_BYTES = 1024 * MEGABYTE  # one record of an event file, which may hold a model's graph
NESTING = 100  # levels of lists and mappings in settings and in logged rows
YAML_VALUES = 1_000_000  # values in one YAML file once its aliases are expanded
METRICS = 50_000  # distinct metric names in one file
