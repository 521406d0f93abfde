#!/bin/sh
# Bernstein's instant agent. The last argument is the prompt, which may hold several tasks.
set -eu
for prompt; do :; done
tasks=$(printf '%s\n' "$prompt" | sed -n 's/^### Task [0-9]*: Write \(.*\) (id=\(.*\))$/\1:\2/p' | sort -u)

for task in $tasks; do
    file=${task%:*}
    echo "$file" >"$file"
    git add "$file"
    git commit --quiet --message "$file"
done
# By HTTP, since `bernstein task complete` would start Python each time.
for task in $tasks; do
    curl --fail --silent --output /dev/null --oauth2-bearer "$BERNSTEIN_AUTH_TOKEN" \
        --json '{"result_summary": "Done."}' "http://127.0.0.1:8052/tasks/${task#*:}/complete"
done
