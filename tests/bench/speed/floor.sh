#!/usr/bin/env bash
# Usage: floor.sh FEATURE...
# The least that the loop can cost: for each feature a worktree, a commit, a check and a merge, four at once.
set -eu

# Git cannot safely add a worktree or merge while another git does.
alone() { flock .git/turn git "$@"; }

build() {
    alone worktree add --quiet -b "$1" "../$1" main
    echo "$1" >"../$1/$1.txt"
    git -C "../$1" add "$1.txt"
    git -C "../$1" commit --quiet --message "$1"
    sh -c "test -s ../$1/1.md"
    alone merge --quiet --no-ff --message "Merge $1" "$1"
    alone worktree remove "../$1"
    alone branch --quiet --delete "$1"
}

for lane in 1 2 3 4; do
    for ((next = lane; next <= $#; next += 4)); do build "${!next}"; done &
done
wait
