# shellcheck shell=bash
# Builds the runners for other people's libraries. Source it after common.sh.

: "${builds:?source cross/common.sh first}"

# For each adapter: its language, the Debian suite of its library, and that suite's arm64 packages.
# It also has a feature in meson_options.txt and a row in harness/runners/adapters/meson.build.
declare -A adapters=(
    [acl]='c++ bookworm libarm-compute-dev'
    [acl-24]='c++ trixie libarm-compute-dev'
    [armnn]='c++ bookworm libarmnn-dev libarmnn-cpuref-backend22'
    [ggml]='c trixie-backports libggml-dev'
    [kleidiai]='c trixie libkleidiai-dev'
    [xnnpack]='c bookworm libxnnpack-dev libpthreadpool-dev'
    [xnnpack-2024]='c trixie libxnnpack-dev libpthreadpool-dev'
)

# adapters_named ARGS...: the adapters that a twincheck command line asks for, one on each line.
adapters_named() {
    local name
    values_of --runner "$@" | while IFS= read -r name; do
        [[ -z $name || -z ${adapters[$name]:-} ]] || echo "$name"
    done
}

# configure_adapters FOLDER 'NAME...' OPTION...: `configure`, with these adapters and all they need.
# Those of one suite share a tree of its packages, which a machine file names to Meson.
# shellcheck disable=SC2154 # need_arm64_packages sets $arm64_root.
configure_adapters() {
    local folder=$1 names name language suite more compilers=() options=()
    local -A packages=() members=()
    read -ra names <<<"$2"
    shift 2
    for name in "${names[@]}"; do
        read -r language suite more <<<"${adapters[$name]}"
        [[ $language == c ]] || compilers=("g++$(on_arm || echo -aarch64-linux-gnu)")
        packages[$suite]+=" $more"
        members[$suite]+=" $name"
        options+=("-D$name=enabled")
    done
    need_build_packages "${compilers[@]}"

    local file=$builds/$folder-roots.ini roots='[properties]'
    for suite in "${!packages[@]}"; do
        # shellcheck disable=SC2086 # It is a list.
        need_arm64_packages --suite "$suite" "$folder" ${packages[$suite]}
        for name in ${members[$suite]}; do
            roots+=$'\n'"${name}_root = '''$arm64_root'''"
        done
    done
    lock "$file"
    [[ -f $file && $(<"$file") == "$roots" ]] || echo "$roots" >"$file" || die "cannot write $file"
    configure "$folder" "--$(on_arm && echo native || echo cross)-file" "$file" "${options[@]}" "$@"
}

# provide_adapter NAME FOLDER: builds an adapter, and links to it from FOLDER. It has a build of its
# own, so that a user of one library never fetches another, nor rebuilds the driver.
# shellcheck disable=SC2154 # configure sets $build.
provide_adapter() {
    local runner=harness/runners/adapters/twincheck-runner-$1
    configure_adapters "$1" "$1" -Ddriver=none -Dtests=false
    compile "$runner"
    if [[ ! $2/${runner##*/} -ef $build/$runner ]]; then
        quietly "link to the adapter" ln -sfr -- "$build/$runner" "$2/"
    fi
    unlock
}
