#!/usr/bin/env bash
# Runs a hunt and the tests on an Arm Python under qemu. Arguments go to pytest.
#
# It needs Debian with qemu-user-static, mmdebstrap and gcc-aarch64-linux-gnu, and keeps what it
# installs in $BMN_ARM, by default ~/.cache/bmn-arm. Emulation is slow, so name the tests that you want.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=${BMN_ARM:-$HOME/.cache/bmn-arm}

install() {
    python3 -m pip install --quiet --upgrade --target "$home/packages" --python-version 3.11 \
        --platform manylinux2014_aarch64 --platform manylinux_2_28_aarch64 --only-binary :all: "$@"
}

mkdir -p "$home/work"
rm -rf "$home/source" "$home/wheel" "$home/work"/*
mkdir "$home/source"
git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --files-from - --ignore-failed-read -c | tar -C "$home/source" -x
python3 -m pip wheel --quiet --no-deps --wheel-dir "$home/wheel" "$home/source"
if [ ! -e "$home/python" ]; then
    mmdebstrap --quiet --variant=extract --architectures=arm64 --include=python3.11,libstdc++6 \
        bookworm "$home/system" $(find /etc/apt -name '*.sources' -o -name '*.list' -size +0)
    install "$home"/wheel/*.whl hypothesis pytest pytest-xdist networkx pandas playwright \
        datasette
    # It names itself as sys.executable, so that the processes which tests start are emulated too.
    cat >"$home/python" <<END
#!/bin/sh
export PYTHONHOME='$home/system/usr' PYTHONPATH='$home/packages'
exec qemu-aarch64-static -cpu neoverse-n1 -L '$home/system' -0 "\$0" '$home/system/usr/bin/python3.11' "\$@"
END
    chmod +x "$home/python"
fi
install --no-deps "$home"/wheel/*.whl
# qemu shows the host's /proc/cpuinfo, so numba is told what it emulates.
export NUMBA_CPU_NAME=neoverse-n1 NUMBA_CPU_FEATURES=+neon
export CC=aarch64-linux-gnu-gcc # the tests build the GPU's kernels, and load them into that Python

cd "$home/work"
export BMN_HOME=$PWD # away from your own database and settings
"$home/python" -m bmn hunt --name trial --time 10s --seed 1
"$home/python" -m bmn verify --run trial
cd "$home/source"
"$home/python" -P -m pytest "$@"
