#!/usr/bin/env bash
# Runs a hunt and the tests on a Windows Python under wine. Arguments go to pytest.
#
# It needs Linux with wine and micromamba, and keeps what it installs in $BMN_WINE, by default
# ~/.cache/bmn-wine. The tests of workbooks need bcryptprimitives.dll, which wine 8.0 lacks.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
home=${BMN_WINE:-$HOME/.cache/bmn-wine}
packages=$home/python/Lib/site-packages
export WINEPREFIX=$home/prefix WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b'

install() {
    python3 -m pip install --quiet --upgrade --target "$packages" --python-version 3.12 \
        --platform win_amd64 --only-binary :all: "$@"
}

# wine's Python can use pipes as its standard streams, but not files.
python() { true | wine "$home/python/python.exe" "$@" 2>&1 | cat; }

mkdir -p "$home/work"
rm -rf "$home/source" "$home/wheel" "$home/work"/*
mkdir "$home/source"
git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null --files-from - --ignore-failed-read -c | tar -C "$home/source" -x
python3 -m pip wheel --quiet --no-deps --wheel-dir "$home/wheel" "$home/source"
if [ ! -e "$home/ready" ]; then
    micromamba create --yes --quiet --prefix "$home/python" --platform win-64 -c conda-forge python=3.12
    rm -f "$home/python/DLLs/_wmi.pyd" # it hangs under wine
    install "$home"/wheel/*.whl colorama tzdata hypothesis pytest pytest-xdist networkx pandas playwright \
        datasette
    wine winecfg -v win10
    touch "$home/ready"
fi
install --no-deps "$home"/wheel/*.whl
export WINEPATH="Z:$home/python;Z:$home/python/Library/bin"

cd "$home/work"
python -m bmn hunt --name trial --time 10s --seed 1
python -m bmn verify --run trial
cd "$home/source"
python -P -m pytest "$@"
