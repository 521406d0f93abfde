#!/bin/sh
# Stands before git on the daemon's PATH. While ../steps exists it adds a line to ../steps/order for each run, such as
# `update-ref 2`, and kills the daemon if ../kill names that step, after the word `before` or `after`.
here=$(dirname "$0")
[ -w "$here/../steps" ] || exec "$here/real/git" "$@"
for name; do
    case $name in -* | *=*) ;; *) break ;; esac
done
number=1
until mkdir "$here/../steps/$name $number" 2>/dev/null || [ ! -e "$here/../steps" ]; do number=$((number + 1)); done
echo "$name $number" >>"$here/../steps/order"
case $(cat "$here/../kill") in
"before $name $number") kill -9 $PPID ;;
"after $name $number") "$here/real/git" "$@"; kill -9 $PPID ;;
*) exec "$here/real/git" "$@" ;;
esac
