#!/bin/sh
# Writes the module locks from which the programs are built. The versions are those in
# fakeclusters/internal/binaries; change them there first.
set -eu
cd "$(dirname "$0")/.."
binaries=$PWD/fakeclusters/internal/binaries
constant() { sed -n "s/^[[:space:]]*$1 *= \"\(.*\)\"/\1/p" "$binaries"/*.go; }
karmada=$(constant DefaultKarmada)
kubernetes=$(constant DefaultKubernetes)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# begin KARMADA_VERSION starts a module that builds Karmada's programs.
begin() {
	cd "$(mktemp -d "$work/XXXXXX")"
	printf 'module fedrig.invalid/programs\n\ngo 1.26.0\n' >go.mod
	go mod edit -require "github.com/karmada-io/karmada@$1"
	for program in agent aggregated-apiserver controller-manager descheduler scheduler scheduler-estimator webhook; do
		go mod edit -tool "github.com/karmada-io/karmada/cmd/$program"
	done
}

finish() {
	go mod tidy
	cp go.mod "$binaries/locks/$1.mod"
	cp go.sum "$binaries/locks/$1.sum"
}

# The default releases share a module, so that what they have in common is compiled once.
begin "$karmada"
upstream=$(go mod download -json "k8s.io/kubernetes@$kubernetes" | sed -n 's/.*"GoMod": "\(.*\)".*/\1/p')
for staged in $(awk '$3 ~ /^\.\/staging/ {print $1}' "$upstream"); do
	go mod edit -replace "$staged=$staged@v0${kubernetes#v1}"
done
go mod edit -require "k8s.io/kubernetes@$kubernetes" -require "go.etcd.io/etcd/server/v3@$(constant etcdVersion)" -tool go.etcd.io/etcd/server/v3
for program in kube-apiserver kube-controller-manager kube-scheduler; do
	go mod edit -tool "k8s.io/kubernetes/cmd/$program"
done
finish default

begin v1.9.0
finish karmada-v1.9.0
