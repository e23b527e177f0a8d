# shellcheck shell=bash
# What the other scripts share. Each function installs only what is missing, and says so first.

say() { echo "$*" >&2; }

# Installs Debian packages. Where it cannot, it names them and goes on, since they may be there under other names.
install_packages() {
    (($#)) || return 0
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    if command -v apt-get >/dev/null; then
        say "Installing with apt-get: $*"
        "${as_root[@]}" apt-get update -qq || true
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >&2 && return
    fi
    say "Please install these, or your system's equivalents: $*"
}

# A linker, the libraries that the window loads at run time, and a Vulkan driver that works without a GPU.
install_system_packages() {
    [[ $(uname) == Linux ]] || return 0
    local missing=() libraries library package
    command -v cc >/dev/null || missing+=(gcc libc6-dev)
    libraries=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p || true)
    while read -r library package; do
        [[ $libraries == *"$library"* ]] || missing+=("$package")
    done <<'LIBRARIES'
libvulkan.so.1 libvulkan1
libvulkan_lvp.so mesa-vulkan-drivers
libX11-xcb.so.1 libx11-xcb1
libXcursor.so.1 libxcursor1
libXi.so.6 libxi6
libxkbcommon-x11.so.0 libxkbcommon-x11-0
libwayland-client.so.0 libwayland-client0
LIBRARIES
    install_packages "${missing[@]}"
}

install_rust() {
    PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    command -v cargo >/dev/null && return
    command -v curl >/dev/null || install_packages curl ca-certificates
    say "Installing Rust into ${CARGO_HOME:-$HOME/.cargo} with rustup (https://rustup.rs); your shell profile stays as it is"
    curl --proto '=https' --tlsv1.2 -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
}

# Makes target/python the active environment, with PyTorch and the tools that test and check the Python package.
install_python_tools() {
    local tools=$PWD/target/python wanted=python/requirements-dev.txt
    if ! cmp -s "$wanted" "$tools/installed.txt"; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3 python3-venv
        say "Installing the packages of $wanted into $tools; PyTorch takes about 5 GB"
        python3 -m venv "$tools"
        "$tools/bin/pip" install --quiet --no-cache-dir --no-compile --requirement "$wanted"
        cp "$wanted" "$tools/installed.txt"
    fi
    export VIRTUAL_ENV=$tools PATH=$tools/bin:$PATH PIP_DISABLE_PIP_VERSION_CHECK=1
}
