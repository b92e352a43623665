#!/bin/sh
# Starts a node, indexes three documents, searches them, and stops the node.
set -eu
mkdir -p "$CONDA_PREFIX/libexec/opensearch/plugins"
OPENSEARCH_JAVA_OPTS='-Xms512m -Xmx512m' opensearch -E discovery.type=single-node -E path.data="$PWD/data" \
    -E cluster.routing.allocation.disk.threshold_enabled=false >&2 &
node=$!

ask() {
    path=$1
    shift
    curl --silent --fail --noproxy '*' --header 'Content-Type: application/json' "$@" "http://127.0.0.1:9200/$path"
}

until ask '_cluster/health?wait_for_status=green' >&2; do
    kill -0 $node
    sleep 1
done
for title in 'The quick brown fox' 'A lazy dog' 'Fox and hound and fox'; do
    ask 'books/_doc?refresh=true' --data "{\"title\": \"$title\"}" >&2
done
ask 'books/_search?filter_path=hits.hits._source' --data '{"query": {"match": {"title": "fox"}}}'
echo
kill $node
wait $node || [ $? = 143 ]
