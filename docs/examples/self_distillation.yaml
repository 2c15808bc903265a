# The settings of "Reading, Not Thinking" (arXiv:2603.09095), for `llamafactory-cli train`. Not run by this project.
# Add the lines that `pixelworld export --format llama-factory --targets-from RUN` prints.
model_name_or_path: Qwen/Qwen3-VL-8B-Instruct
template: qwen3_vl_nothink
stage: sft
do_train: true
output_dir: reads-pages

# An adapter on the language model alone.
finetuning_type: lora
lora_rank: 64
lora_target: all
freeze_vision_tower: true
freeze_multi_modal_projector: true

num_train_epochs: 2
learning_rate: 2.0e-4
per_device_train_batch_size: 2
gradient_accumulation_steps: 8  # a batch of 16 on one device
bf16: true
