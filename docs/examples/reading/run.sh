#!/bin/sh
# Fine-tune SmolVLM-256M on pages and, as a control, on the same rows as tokens; then evaluate both and the original.
set -eu
here=$(dirname "$0")
out=${1:-reading}
original=HuggingFaceTB/SmolVLM-256M-Instruct
dtype=${DTYPE:-bfloat16}  # on a CPU without bfloat16 instructions, float32 is quicker

python "$here/questions.py" "$out"
for split in test train; do
    pixelworld convert "$out/$split.jsonl" --name facts --split $split --out "$out/release" \
        --metric number --target-column reply --instruction '' --style "$here/tile.toml"
done
pixelworld export "$out/release" facts_tile_peap --format trl --out "$out/pixels-data"
pixelworld export "$out/release" facts_text --format trl --out "$out/tokens-data"

for rows in pixels tokens; do
    python "$here/../train_trl.py" "$out/$rows-data" --model $original --longest-edge 512 --dtype "$dtype" \
        --lora 16 --steps 100 --batch-size 4 --out "$out/$rows"
done

evaluate() {
    pixelworld evaluate "$out/release" facts_text facts_tile_peap --model "$1" --processor size.longest_edge=512 \
        --dtype "$dtype" --max-tokens 32 --batch-size 8 --out "$out/$2-run"
}
evaluate "$out/pixels" pixels
evaluate "$out/tokens" tokens
evaluate $original before
pixelworld report "$out/before-run" "$out/tokens-run" "$out/pixels-run" --out "$out/report"
