#!/bin/sh
# A program that takes flags and prints a number, and knows nothing of brood:
# brood search examples/walk.json --run-with-flags command=examples/walk.sh
arms=0
for flag; do
  case $flag in
    --stride=*) stride=${flag#*=} ;;
    --damping=*) damping=${flag#*=} ;;
    --gait=*) gait=${flag#*=} ;;
    --arms) arms=1 ;;
  esac
done
echo "walking with the gait $gait"
LC_ALL=C awk -v stride="$stride" -v damping="$damping" -v gait="$gait" -v arms="$arms" \
  'BEGIN { print (50 * stride - 4) ^ 2 + log(damping) ^ 2 + (gait != "march") + !arms }'
