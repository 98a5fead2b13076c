#!/usr/bin/env bash
# For fresh_root.sh: tries the wheel and the README.md that lie in this folder.
set -euo pipefail

python3 -m venv venv
PATH=$PWD/venv/bin:$PATH
pip install --quiet rowhouse-*.whl
for row in {1..100}; do
  printf '%s\n' "business,shares fall and oil prices climb $row" "sport,the team wins the cup $row"
done | sed '1i label,text' >train.csv
rowhouse launch --pservers=2 --trainers=2 --input=train.csv --model_dir=sharded >/dev/null

pip install --quiet "$(echo rowhouse-*.whl)[torch,parquet]" pyzmq
# shellcheck disable=SC2016  # They are Markdown's backticks.
sed -n '/^```python$/,/^```$/{/^```/!p}' README.md | python | grep business
for order in 'rowhouse, torch, pyarrow, zmq' 'torch, pyarrow, zmq, rowhouse'; do
  python -c "import $order; zmq.Context().term(); rowhouse.embedded().create_table('t').save('t.parquet')"
done
