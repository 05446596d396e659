// Reads metrics.parquet. It is a script of its own, which only a very long run's page loads.

import { decompress } from "fzstd";
import { parquetRead } from "hyparquet";

const compressors = { ZSTD: (packed, length) => decompress(packed, new Uint8Array(length)) };

/** Resolves to `count` rows of a column of numbers, from `rowStart` on. A null becomes NaN. */
document.currentScript.payload = async (file, column, rowStart, count) => {
  const values = new Float64Array(count);
  const onChunk = (chunk) => {
    const end = Math.min(chunk.rowEnd, rowStart + count);
    for (let row = Math.max(chunk.rowStart, rowStart); row < end; row++)
      values[row - rowStart] = chunk.columnData[row - chunk.rowStart] ?? NaN;
  };
  const rowEnd = rowStart + count;
  await parquetRead({ file, compressors, columns: [column], rowStart, rowEnd, onChunk });
  return values;
};
