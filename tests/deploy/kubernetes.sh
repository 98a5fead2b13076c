#!/usr/bin/env bash
# Hands the manifests to a real API server with etcd, on loopback, under the restricted pod security
# standard. Kubernetes' own controllers make and replace the pods. No container engine is used:
# pod_runner.py runs each pod's command as a local process.
set -euo pipefail
# shellcheck source=tests/deploy/lab.sh
source "$(dirname "$0")/lab.sh"

PATH=$PATH:$CACHE/kubernetes/bin
if ! type -P etcd kube-apiserver kube-controller-manager kubectl >/dev/null; then
  is_present micromamba || die "Install etcd and Kubernetes' programs, or micromamba to get them."
  micromamba create --quiet --yes --prefix="$CACHE/kubernetes" --channel=conda-forge \
    etcd kubernetes-server kubernetes-client
fi
enter_lab bubblewrap=bwrap openssl=openssl python3=python3

readonly API=https://127.0.0.1:6443
export KUBECONFIG=$LAB/kubeconfig KUBECACHEDIR=$LAB/kubecache
token=$(openssl rand -hex 16)
echo "$token,admin,admin,system:masters" >"$LAB/tokens"
run openssl genrsa -out "$LAB/accounts.key" 2048
etcd --data-dir="$LAB/etcd" --unsafe-no-fsync &>"$LAB/etcd.out" &
kube-apiserver --etcd-servers=http://127.0.0.1:2379 --cert-dir="$LAB/certificates" \
  --bind-address=127.0.0.1 --advertise-address="$NET.254" --endpoint-reconciler-type=none \
  --token-auth-file="$LAB/tokens" --authorization-mode=RBAC --service-account-issuer="$API" \
  --service-account-key-file="$LAB/accounts.key" --service-cluster-ip-range=198.51.100.0/24 \
  --service-account-signing-key-file="$LAB/accounts.key" &>"$LAB/apiserver.log" &
await test -s "$LAB/certificates/apiserver.crt"
run kubectl config set-cluster lab --server="$API" --insecure-skip-tls-verify
run kubectl config set-credentials admin --token="$token"
run kubectl config set-context lab --cluster=lab --user=admin
run kubectl config use-context lab
await kubectl get --raw=/readyz
kube-controller-manager --kubeconfig="$KUBECONFIG" --leader-elect=false --secure-port=0 \
  --controllers=job-controller,statefulset-controller,serviceaccount-controller &>"$LAB/controllers.log" &
add_hosts pod{1..8}

# Creates the objects of the files $2 in a new namespace $1, and starts to run their pods.
create() {
  run kubectl create namespace "$1"
  run kubectl label namespace "$1" pod-security.kubernetes.io/{enforce,warn}=restricted
  run kubectl config set-context --current --namespace="$1"
  await kubectl get serviceaccount default
  run kubectl create --validate=strict --warnings-as-errors --filename="$2"
  pass "the API server accepts $1"
  mkdir -p "$LAB/$1/claims"
  ln -s "$LAB/data" "$LAB/$1/claims/rowhouse-data"
  python3 "$SOURCE/tests/deploy/pod_runner.py" "$LAB/$1" "$NET" &>"$LAB/$1.log" &
  runner=$!
}

await_jobs() { wait "$runner" || fail "the pods did not complete"; }

run rowhouse job --format=kubernetes --out=tagspace --pservers=2 --trainers=2 "${TRAINING[@]}" \
  --snapshot_steps=500 --model_dir=pods
create tagspace tagspace
await test -e pods/epoch_1
victim=$(<"$LAB/tagspace/tagspace-server1.pid")
kill -KILL -- "-$victim"
await_jobs
grep -q 'resuming from the snapshot' "$LAB/tagspace.log" || fail "the job did not roll back"
expect_same_bytes pods "the pods' commands, with a server's pod killed and replaced"

readonly FEDERATED=(--strategy=fedavg --readers=1 --trainers=2 --partition=iid "--rounds=$PASSES"
  --train_dir=ids/train_data --vocab_text_path=ids/vocab_text.txt
  --vocab_tag_path=ids/vocab_tag.txt --hid_dim=64)
run rowhouse job --format=kubernetes --out=federated "${FEDERATED[@]}" --model_dir=rounds
create federated federated
await_jobs
rm -r launched
run rowhouse launch "${FEDERATED[@]}" --model_dir=launched
expect_same_bytes rounds "the pods' commands, with a scheduler and a reader"

run rowhouse job --format=kubernetes --out=wrong --train_dir=absent
create wrong wrong
await kubectl wait --for=condition=Failed --timeout=0 job/wrong-trainer0
[[ $(kubectl get job/wrong-trainer0 --output=jsonpath='{.status.failed}') == 1 ]] ||
  fail "a pod with wrong input was tried again"
! wait "$runner" || fail "a job with wrong input completed"
pass "wrong input fails a pod's Job at once"

run rowhouse job --format=kubernetes --service --out=rows --pservers=2
create rows rows
for server in 0 1; do await grep -q "took a copy of rows-server$server" "$LAB/rows.log"; done
for pod in rows-{server,follower1-}{0,1}-0; do await grep -q "^$pod has answered" "$LAB/rows.log"; done
kill "$runner"
for pod in "$LAB"/rows/*.pid; do kill -KILL -- "-$(<"$pod")"; done
pass "the followers of a service copy their leaders, with keys, and all pods become ready"

# The example names its own data and flags.
cp verbs.txt train.txt
run rowhouse keygen --key_dir=keys
mkdir indexed
cp "$SOURCE/examples/indexed_job.yaml" indexed/
kubectl create secret generic tagspace-keys --from-file=keys/server --from-file=keys/server/allowed \
  --from-file=keys/client/client.secret --dry-run=client --output=yaml >indexed/keys.yaml
create indexed indexed
await_jobs
run rowhouse launch --pservers=2 --trainers=2 --input=train.txt --model_dir=launched_auto
run diff --recursive model launched_auto
pass "the pods' commands of an Indexed Job"
