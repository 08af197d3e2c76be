# shellcheck shell=bash
# Set-up that the scripts share. It prints to standard error only, which keeps a command's own
# output clean.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export CUGRAB_TEST_DATA=${CUGRAB_TEST_DATA:-$root/../shared/data}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/cugrab
library_packages=(libcli11-dev libfmt-dev libmicrohttpd-dev libpng-dev libpugixml-dev libstb-dev
  libtiff-dev libtoml11-dev libturbojpeg0-dev libusb-1.0-0-dev libxxhash-dev libyaml-cpp-dev
  nlohmann-json3-dev)
gstreamer_packages=(libgstreamer-plugins-base1.0-dev libgstrtspserver-1.0-dev gstreamer1.0-tools
  gstreamer1.0-libav gstreamer1.0-plugins-{base,base-apps,good,bad,ugly})

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$*"
  exit 1
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Tells whether this user can install packages. sudo may ask for a password.
may_install() { ((EUID == 0)) || { command -v sudo >/dev/null && sudo -v; }; }

# Runs a command in a network namespace with nothing but loopback, since GigE discovery broadcasts.
isolated() {
  local user=()
  ((EUID == 0)) || user=(--map-root-user)
  unshare --net "${user[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"
}

# Installs those of the named Debian or Ubuntu packages that are missing. If that is not possible, it
# returns 1 and leaves their names in the array missing.
try_packages() {
  if ! command -v apt-get >/dev/null; then
    say "There is no apt here. Make sure that you have the equivalents of: $*"
    return 0
  fi
  local package
  missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  say "Installing ${missing[*]}"
  may_install || return 1
  # apt does not wait for its own locks, so scripts that run side by side take turns here.
  local apt=(as_root flock /var/lib/apt env DEBIAN_FRONTEND=noninteractive apt-get)
  # One unreachable repository fails the update, though the others are enough.
  "${apt[@]}" update -qq >&2 || true
  "${apt[@]}" install -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

install_packages() {
  try_packages "$@" || fail "Could not install them. As root, run: apt-get install ${missing[*]}"
}

# Installs packages that the scripts can do without. They are tried only once for each user.
install_optional() {
  local mark=$cache/without-$1
  [[ -e $mark ]] || try_packages "$@" || {
    say "Going on without ${missing[*]}. scripts/setup tries again."
    mkdir -p "$cache" && touch "$mark"
  }
}

# Libraries that the user may have from elsewhere are looked for by content, not by package: Aravis
# built from source, or JetPack's OpenCV, which conflicts with Ubuntu's.
# Takes any of: opencv, python, tests.
install_needs() {
  local packages=(g++ ninja-build pkg-config "${library_packages[@]}")
  command -v cmake >/dev/null || packages+=(cmake)
  pkg-config --exists aravis-0.10 2>/dev/null ||
    pkg-config --atleast-version 0.8.20 aravis-0.8 2>/dev/null || packages+=(libaravis-dev)
  if [[ " $* " == *" opencv "* ]] && ! compgen -G '/usr/include/opencv?/opencv2/imgproc.hpp' >/dev/null; then
    packages+=(libopencv-imgproc-dev)
  fi
  if [[ " $* " == *" tests "* ]]; then
    packages+=(iproute2 libgtest-dev python3)
    compgen -G '/usr/include/opencv?/opencv2/calib3d.hpp' >/dev/null || packages+=(libopencv-calib3d-dev)
    command -v systemd-analyze >/dev/null || packages+=(systemd)
    command -v arv-fake-gv-camera-0.8 >/dev/null || packages+=(aravis-tools)
  fi
  [[ " $* " != *" python "* ]] || packages+=(python3-dev python3-venv)
  install_packages "${packages[@]}"
  install_optional ccache
  install_optional "${gstreamer_packages[@]}"
  install_onnxruntime
}

# The CPU build, into the folder where cugrab looks last. It is optional, so it is tried only once.
install_onnxruntime() {
  [[ -z ${CUGRAB_ONNXRUNTIME:-} && ! -e $cache/onnxruntime ]] || return 0
  python3 -m pip --version &>/dev/null || install_optional python3-pip
  say "Installing ONNX Runtime into $cache/onnxruntime"
  python3 -m pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
    --target "$cache/onnxruntime" onnxruntime 2> >(grep -v "as the 'root' user" >&2) >&2 ||
    say "That failed, which only leaves inference out. scripts/setup tries again."
  mkdir -p "$cache/onnxruntime"
}

# Takes EMVA's two GenTL test producers from their wheels, and names their folder to the tests. The
# tests skip where there are no such wheels.
install_test_producers() {
  export CUGRAB_TEST_PRODUCERS=${CUGRAB_TEST_PRODUCERS:-$cache/producers}
  [[ ! -e $CUGRAB_TEST_PRODUCERS ]] || return 0
  local version wheels
  wheels=$(mktemp -d)
  say "Installing EMVA's GenTL test producers into $CUGRAB_TEST_PRODUCERS"
  for version in 1.4.0 1.6.0; do
    python3 -m pip install --quiet --disable-pip-version-check --no-deps --only-binary :all: \
      --python-version 3.11 --target "$wheels/$version" "genicam==$version" \
      2> >(grep -v "as the 'root' user" >&2) >&2 || break
  done
  local files=("$wheels"/1.4.0/genicam/{TLSimu.cti,libVirtualFG.so} "$wheels/1.6.0/genicam/viky.cti")
  if [[ -e ${files[-1]} ]]; then
    install -D --target-directory "$CUGRAB_TEST_PRODUCERS" "${files[@]}"
  else
    say "That failed, so their tests will skip."
  fi
  rm -rf "$wheels"
}

# Prints the path of a Python that has the tools to build, test and check the package.
# PYTHON chooses the one that it is made from.
python_environment() {
  local base=${PYTHON:-python3} prefix
  local tools=(mypy~=2.5 nanobind~=3.1.0 numpy onnx pillow prometheus-client pytest ruff~=0.17.0
    selenium viva-genicam~=0.10.0)
  prefix=$cache/python-$("$base" -c 'import platform; print(platform.python_version())')
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "${tools[*]}" ]]; then
    say "Installing ${tools[*]} into $prefix"
    "$base" -m venv "$prefix" >&2 || fail "$base could not make an environment."
    "$prefix/bin/pip" install --quiet "${tools[@]}" >&2 || fail "pip could not install them."
    printf '%s' "${tools[*]}" >"$prefix/.packages"
  fi
  printf '%s' "$prefix/bin/python"
}

# Sets the array python_options, with which CMake builds the package where Python is recent enough.
# shellcheck disable=SC2034 # The callers use it.
prepare_python() {
  python_options=(-DCUGRAB_PYTHON=OFF)
  if "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 10))'; then
    python=$(python_environment)
    python_options=(-DCUGRAB_PYTHON=ON -DPython_EXECUTABLE="$python" -U '_Python_*' -U 'nanobind_*')
  else
    say "The Python package is left out: it needs Python 3.10."
  fi
}

# Prints the path of an environment of conda-forge packages, which it makes on first use.
conda_environment() {
  local prefix=$cache/$1
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    command -v micromamba >/dev/null || fail "Install micromamba, which is needed to fetch: $*"
    say "Installing $* from conda-forge"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
      "$@" >&2 || fail "micromamba could not install: $*"
    printf '%s' "$*" >"$prefix/.packages"
  fi
  printf '%s' "$prefix"
}

# Prints the folder of the programs of a CMake from PyPI. Its version is one such as 3.22, or "newest".
cmake_folder() {
  local prefix=$cache/cmake-$1 requirement="cmake==$1.*"
  [[ $1 != newest ]] || requirement=cmake
  if [[ ! -x $prefix/cmake/data/bin/cmake || $1 == newest ]]; then
    "$(python_environment)" -m pip install --quiet --disable-pip-version-check --upgrade \
      --target "$prefix" "$requirement" >&2 || fail "pip could not install $requirement."
  fi
  printf '%s' "$prefix/cmake/data/bin"
}

# configure FOLDER [CMAKE OPTION]...
# It compiles for the GPUs in CUDAARCHS, or else for this machine's.
configure() {
  local folder=$1 defaults=(-DCUGRAB_GPUS=local) launcher
  shift
  [[ -e $folder/CMakeCache.txt ]] || defaults+=(-G Ninja)
  [[ -z ${CUDAARCHS:-} ]] || defaults+=(-DCMAKE_CUDA_ARCHITECTURES="$CUDAARCHS")
  launcher=$(command -v ccache || true)
  defaults+=(-DCMAKE_{CXX,CUDA}_COMPILER_LAUNCHER="$launcher")
  cmake -S "$root" -B "$folder" --log-level=NOTICE --no-warn-unused-cli "${defaults[@]}" "$@" 2>&1 |
    { grep -Ev '^-- (Configuring|Generating|Build files)|^Not searching for unused|unused-cli' || true; } >&2
}

# cached FOLDER VARIABLE: prints a value from CMake's cache.
cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }

# Prints how many compilers can run at once. Each may need 1.5 GiB, and a Jetson has little to spare.
build_jobs() {
  local jobs
  jobs=$(awk '/^MemAvailable:/ { print int($2 / 1572864) }' /proc/meminfo)
  echo $((jobs < 1 ? 1 : jobs < $(nproc) ? jobs : $(nproc)))
}

# Turns Ninja's lines into a count of steps, which stays on one line in a terminal.
show_progress() {
  local line start='' end=$'\n' pattern='^\[([0-9]+)/([0-9]+)\] '
  [[ ! -t 2 ]] || start=$'\r\e[K' end=''
  SECONDS=0
  while IFS= read -r line; do
    if [[ $line == *'Re-checking globbed'* || $line == 'ninja: no work'* ]]; then
      continue
    elif [[ $line =~ $pattern ]]; then
      printf '%sBuilding: step %d of %d, %d s%s' "$start" "${BASH_REMATCH[@]:1}" "$SECONDS" "$end"
    else
      printf '%s%s\n' "$start" "$line"
    fi
  done
  printf '%s' "$start"
}

# build FOLDER [TARGET]...
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(build_jobs)}" \
    --target "${@:-all}" | show_progress >&2
}
