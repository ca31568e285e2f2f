#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
chmod 700 .
chmod 755 faultmark

install_packages() {
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
}

apt-get update
for need in $(<needs); do
    case $need in
    python)
        install_packages python3
        ;;
    pytest)
        install_packages python3-pip
        PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install pytest
        ;;
    cpp)
        install_packages g++ make
        ;;
    rust)
        # The image's own Rust is too old. start.sh knows this folder.
        install_packages ca-certificates curl gcc libc6-dev
        curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs |
            RUSTUP_HOME=/opt/faultmark-rust CARGO_HOME=/opt/faultmark-rust \
                sh -s -- -y --no-modify-path --profile minimal
        ;;
    esac
done

# Whatever else the course wants installed.
for script in course/fixtures/*/gradescope.sh; do
    if [[ -f $script ]]; then bash -e "$script"; fi
done

# A program built on a newer Linux needs the glibc that came with it. The program itself is pointed
# there, not wrapped, because it starts copies of itself, and nothing else must load these libraries.
if ! ./faultmark --version 2>/dev/null; then
    libraries=/usr/local/lib/faultmark
    install_packages patchelf
    install -D -m 755 -t "$libraries" lib/*
    patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" faultmark
    patchelf --force-rpath --set-rpath "$libraries" faultmark
    ./faultmark --version
fi

# Checking the starters finds a missing tool now, and builds what every submission would otherwise
# build again. A starter falls short, which is status 1.
for work in course/fixtures/*/starter/*; do
    [[ -d $work ]] || work=$(mktemp -d)
    bash start.sh check course/graders/assignment.toml "$work" || (($? == 1))
done
