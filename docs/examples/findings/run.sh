#!/bin/sh
# Every run behind docs/findings.md. Started again, it goes on where it stopped.
set -eu
here=$(dirname "$0")
out=${1:-findings}
source=${SOURCE:-hub}
dtype=${DTYPE:-bfloat16}  # on a CPU without bfloat16 instructions, float32 is quicker
model="--model HuggingFaceTB/SmolVLM-500M-Instruct --processor size.longest_edge=512 --dtype $dtype"
writing="$model --batch-size 8 --prefill --max-tokens 12"

pixelworld render --tasks lookup_small --limit 200 --out "$out/lookup"
lookup() {
    pixelworld evaluate "$out/lookup" "$@" $writing --out "$out/lookup-run"
}
lookup lookup_small_text lookup_small_semi lookup_small_peap
lookup lookup_small_semi --fast
lookup lookup_small_semi --prune-random
lookup lookup_small_semi --fast-encoder

pixelworld render --source "$source" --tasks glue_sst2 --limit 200 --prompt plain --style "$here/card.toml" \
    --out "$out/sst2"
sst2() {
    pixelworld evaluate "$out/sst2" "$@" $model --likelihood --prefill "The sentiment of the sentence is" \
        --out "$out/sst2-run"
}
sst2 glue_sst2_plain_text glue_sst2_plain_card_semi glue_sst2_plain_card_peap
sst2 glue_sst2_plain_card_semi --fast
sst2 glue_sst2_plain_card_semi --prune-random
sst2 glue_sst2_plain_card_semi --fast-encoder

pixelworld render --source "$source" --tasks xquad_en --prompt plain --style "$here/passage.toml" --out "$out/xquad"
pixelworld evaluate "$out/xquad" xquad_en_plain_text xquad_en_plain_passage_semi xquad_en_plain_passage_peap \
    --limit 200 $model --batch-size 4 --prefill --max-tokens 16 --out "$out/xquad-run"

sweep() {
    pixelworld sweep lookup_small --modality semi --style "$here/card.toml" --limit 100 $writing "$@"
}
sweep --vary font_size=6,10,16,28 --out "$out/size"
sweep --set font_size=16 --set noises=grain --vary grain_sigma=0,20,60,100 --out "$out/noise"

python -m bench.pruning "$out/sst2" "$dtype"
