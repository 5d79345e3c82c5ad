#!/bin/sh
# Remakes the pictures of docs/guide.md from the built-in samples. It needs no display.
# Usage: docs/screenshots.sh [PASSLENS]. ImageMagick, if installed, makes the files smaller.
set -eu

docs=$(cd "$(dirname "$0")" && pwd)
passlens=$(realpath "${1:-$docs/../build/passlens}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

export QT_QPA_PLATFORM=offscreen

shoot() {
  picture=$docs/images/$1.png
  shift
  "$passlens" "$@" --screenshot "$picture"
  if command -v convert >/dev/null; then convert "$picture" +dither -colors 255 -strip "PNG8:$picture"; fi
}

mkdir -p "$docs/images"
"$passlens" sample float -o float.tflite >/dev/null
"$passlens" sample int8 -o int8.tflite >/dev/null
"$passlens" optimize float.tflite -o optimized.tflite >/dev/null

shoot window int8.tflite --pipeline ethos-u --target ethos-u55-128 --step merge-padding-with-depthwise-convolution \
  --find '#5' --panel cost --theme light
shoot memory int8.tflite --pipeline micro --step last --panel memory --theme dark
shoot compare float.tflite --compare optimized.tflite --find '#1' --theme light
