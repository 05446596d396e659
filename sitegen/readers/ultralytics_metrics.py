"""What the metrics of Ultralytics' trainers mean."""

from sitegen.readers.dialect import Dialect

# All that it logs below `metrics/` comes from validation.
DIALECTS = (
    Dialect("Ultralytics", signs=("lr/pg0",), held_out=("metrics/*",)),
    Dialect("YOLOv5", signs=("x/lr0",), held_out=("metrics/*",)),
)
