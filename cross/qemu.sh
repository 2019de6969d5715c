# shellcheck shell=bash
# Unpacks a newer QEMU privately, for kernels that the installed one cannot run. Source it after
# common.sh.

: "${builds:?source cross/common.sh first}"

newer_qemu=$builds/qemu-newer/qemu-aarch64

# Both leave the program in the current folder. Debian's is static, and runs on any release.
qemu_from_debian() {
    local apt
    start_private_apt trixie-backports && "${apt[@]}" download qemu-user &&
        dpkg-deb --fsys-tarfile qemu-user_*.deb | tar -x --strip-components=3 ./usr/bin/qemu-aarch64
}

qemu_from_conda_forge() {
    local conda prefix=${newer_qemu%/*}/conda
    conda=$(type -P micromamba mamba conda | head -n 1)
    [[ -n $conda ]] || { echo "there is no micromamba, mamba or conda to get it from conda-forge" && return 1; }
    rm -rf -- "$prefix" &&
        "$conda" create --yes --prefix "$prefix" --override-channels --channel conda-forge qemu-execve-aarch64 &&
        ln -s conda/bin/qemu-execve-aarch64 qemu-aarch64
}

unpack_qemu() (
    downloads=${newer_qemu%/*}/downloads
    trap 'rm -rf -- "$downloads"' EXIT
    rm -rf -- "$downloads" && mkdir -p -- "$downloads" && cd "$downloads" || exit
    { on_debian && qemu_from_debian; } || { rm -f qemu-aarch64 && qemu_from_conda_forge; } || exit
    mv -f qemu-aarch64 "$newer_qemu" || exit
    "$newer_qemu" --version || { rm -f -- "$newer_qemu" && exit 1; }
)

need_newer_qemu() {
    lock "${newer_qemu%/*}"
    if [[ ! -x $newer_qemu ]]; then
        say "unpacking a newer QEMU into ${newer_qemu%/*}"
        quietly "get a newer QEMU; name one of release 10.2 or later with --qemu PATH" unpack_qemu
    fi
    unlock
}

# outgrows_qemu DRIVER ARGS...: whether ARGS select kernels, and one of those needs a newer QEMU.
outgrows_qemu() {
    local driver=$1 command=$2 options=() runners=() option value runner
    shift 2
    [[ $command =~ ^(run|replay|verify|bench|selftest)$ ]] || return
    [[ $command == selftest || " $* " =~ \ --(op|kernel|runner|require-all)[\ =] ]] || return
    for option in --op --kernel --module --cpu; do
        while IFS= read -r value; do
            options+=("$option=$value")
        done < <(values_of "$option" "$@")
    done
    mapfile -t runners < <(values_of --runner "$@")
    [[ $command != selftest || ${#runners[@]} -gt 0 ]] || runners=(faults)
    for runner in "${runners[@]:-neon}"; do
        if [[ $("$driver" list "--runner=$runner" "${options[@]}" 2>/dev/null </dev/null) == *"a newer QEMU"* ]]; then
            return
        fi
    done
    return 1
}

# choose_qemu DRIVER ARGS...: sets $arguments to ARGS, with a path for the name in `--qemu newer`.
# Where ARGS leave the choice open, it points TWINCHECK_QEMU at the newer QEMU if they need it, or
# if it is there already.
# shellcheck disable=SC2034 # The caller reads $arguments.
choose_qemu() {
    local driver=$1 chosen previous='' argument
    shift
    arguments=()
    for argument; do
        if [[ $argument == --qemu=newer || "$previous $argument" == "--qemu newer" ]]; then
            need_newer_qemu
            argument=${argument%newer}$newer_qemu
        fi
        arguments+=("$argument")
        previous=$argument
    done
    chosen=${TWINCHECK_QEMU:-}$(values_of --qemu "$@")$(values_of --exec "$@")
    if [[ -z $chosen ]] && ! on_arm; then
        if [[ ! -x $newer_qemu ]] && outgrows_qemu "$driver" "$@"; then
            (need_newer_qemu) || say "going on with the installed QEMU"
        fi
        [[ ! -x $newer_qemu ]] || export TWINCHECK_QEMU=$newer_qemu
    fi
}
