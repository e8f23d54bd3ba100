# shellcheck shell=bash
# A scratch folder, and a private X server with Mesa's software drivers. Both go when the script ends.
folder=$(mktemp -d)
export LC_ALL=C
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$folder"' EXIT

fail() {
    echo "$0: $*" >&2
    exit 1
}

start_display() {
    mkfifo "$folder/display"
    Xvfb -displayfd 1 -nolisten tcp -noreset -screen 0 1280x720x24 >"$folder/display" 2>/dev/null &
    # shellcheck disable=SC2034 # for the script
    server=$!
    read -r number <"$folder/display" || fail "Xvfb did not start"
    VK_ICD_FILENAMES=$(printf '%s:' /usr/share/vulkan/icd.d/lvp_icd*.json)
    # Every program has its default settings, and a shader cache that starts empty.
    export DISPLAY=:$number VK_ICD_FILENAMES NODEVICE_SELECT=1 LIBGL_ALWAYS_SOFTWARE=1 \
        __GLX_VENDOR_LIBRARY_NAME=mesa XDG_CONFIG_HOME=$folder XDG_CACHE_HOME=$folder
    unset WAYLAND_DISPLAY VK_DRIVER_FILES VK_INSTANCE_LAYERS GALLIUM_HUD "${!MANGOHUD@}" \
        "${!GPUGAUGE@}"
}
