#!/usr/bin/env bash
# Starts Faultmark with the tools and the cache that setup.sh left in the image.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
if [[ -d /opt/faultmark-rust ]]; then
    export RUSTUP_HOME=/opt/faultmark-rust CARGO_HOME=/opt/faultmark-rust
    PATH=$CARGO_HOME/bin:$PATH
fi
XDG_CACHE_HOME=$here/cache exec "$here/faultmark" "$@"
