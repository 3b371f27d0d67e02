#!/bin/sh
# The real ACOTSP as an irace target-runner.
seed=$3 instance=$4
shift 4
output=$("${0%/*}/acotsp/acotsp" --tries 1 --time 0.02 --quiet --seed "$seed" -i "$instance" "$@")
output=${output##*try 0, Best }
echo "${output%%,*}"
