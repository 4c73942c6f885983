#!/usr/bin/env bash
# Serve a small instruction-tuned model on loopback, until interrupted.
# Needs llama.cpp's llama-server on PATH, and Python 3 for the first run.
set -euo pipefail

model=${MODEL:-HuggingFaceTB/SmolLM2-360M-Instruct}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/skillgov
weights=$cache/${model##*/}-q8_0.gguf

if ! command -v llama-server >/dev/null; then
	echo "llama-server is not on PATH: install llama.cpp from conda-forge or Homebrew" >&2
	exit 1
fi
if [ ! -f "$weights" ]; then
	python3 -m venv "$cache/venv"
	"$cache/venv/bin/pip" install --quiet gguf huggingface_hub ml_dtypes safetensors
	"$cache/venv/bin/python" "$(dirname "$0")/convert.py" "$model" "$weights.part"
	mv "$weights.part" "$weights"
fi
exec llama-server --model "$weights" --alias "$model" --host 127.0.0.1 --port "${PORT:-8080}" \
	--threads "${THREADS:-1}" --parallel 1 --ctx-size 4096
