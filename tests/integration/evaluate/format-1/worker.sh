while read -r _; do echo 1 2; done
