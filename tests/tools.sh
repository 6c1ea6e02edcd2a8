# Source this from the repository's root to use the tools that tests/run installs.
venv=$PWD/.tools/venv
native=$PWD/.tools/native
windows=$PWD/.tools/windows
export PATH=$venv/bin:$native/bin:$PATH
export LD_LIBRARY_PATH=$native/lib
export GALLIVM_PERF=nopt  # halves the time that Mesa takes to compile
export EGL_PLATFORM=surfaceless
export VK_DRIVER_FILES=$native/share/vulkan/icd.d/lvp_icd.$(uname -m).json
export __EGL_VENDOR_LIBRARY_DIRS=$native/share/glvnd/egl_vendor.d
export SHADERCC_DXC=$windows/libdxcompiler.so  # DXC for Windows, behind tests/windows/dxc_bridge.cpp
