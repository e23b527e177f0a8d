//! Finds and loads NVRTC, which is no part of the driver.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use cudarc::nvrtc::sys;
use libloading::Library;

/// The latest major version that cudarc knows by name.
pub const NEWEST: i32 = 13;

/// Loads an NVRTC whose output a driver for CUDA `driver_major` accepts.
pub fn load(driver_major: i32) -> Result<(), String> {
    // cudarc opens NVRTC by its bare name, which resolves to a copy that is already loaded.
    static LOADED: OnceLock<Option<[Library; 2]>> = OnceLock::new();
    let usable = || (12..=driver_major.min(NEWEST)).rev();
    LOADED.get_or_init(|| folders().iter().find_map(|folder| usable().find_map(|major| open(folder, major))));
    let fix = "run scripts/install-nvrtc, or name its folder in NEARWALK_NVRTC_DIR";
    // SAFETY: this loads NVIDIA's compiler library, whose initialisers have no preconditions.
    if !unsafe { sys::is_culib_present() } {
        return Err(format!("NVRTC, the CUDA compiler library, was not found; {fix}"));
    }
    match version() {
        (major, _) if major > driver_major => Err(format!("NVRTC {major} is too new for CUDA {driver_major}; {fix}")),
        _ => Ok(()),
    }
}

/// Major and minor. Call [`load`] first.
pub fn version() -> (i32, i32) {
    let (mut major, mut minor) = (0, 0);
    // SAFETY: the call writes two integers.
    unsafe { sys::nvrtcVersion(&mut major, &mut minor) };
    (major, minor)
}

fn folders() -> Vec<PathBuf> {
    let setting = |name| env::var_os(name).map(PathBuf::from);
    let mut folders: Vec<PathBuf> = setting("NEARWALK_NVRTC_DIR").into_iter().collect();
    folders.extend(env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned())));
    folders.extend(dirs::data_dir().map(|data| data.join("nearwalk/nvrtc")));
    for toolkit in [setting("CUDA_HOME"), setting("CUDA_PATH"), Some("/usr/local/cuda".into())].into_iter().flatten() {
        folders.extend(["lib64", "bin", "bin/x64"].map(|libraries| toolkit.join(libraries)));
    }
    // PyTorch brings NVIDIA's wheel into its environment.
    for environment in [setting("VIRTUAL_ENV"), setting("CONDA_PREFIX")].into_iter().flatten() {
        for python in entries(&environment.join("lib"), "python3") {
            folders.extend(
                ["cu13", "cuda_nvrtc"].map(|wheel| python.join("site-packages/nvidia").join(wheel).join("lib")),
            );
        }
    }
    folders
}

fn open(folder: &Path, major: i32) -> Option<[Library; 2]> {
    let prefixes = if cfg!(windows) {
        [format!("nvrtc-builtins64_{major}"), format!("nvrtc64_{major}0_0.dll")]
    } else {
        [format!("libnvrtc-builtins.so.{major}"), format!("libnvrtc.so.{major}")]
    };
    // SAFETY: as in `load`. NVRTC opens its built-ins by bare name too, so they come first.
    let [builtins, nvrtc] = prefixes.map(|prefix| unsafe { Library::new(entries(folder, &prefix).first()?).ok() });
    Some([builtins?, nvrtc?])
}

fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    all.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix)).map(|entry| entry.path()).collect()
}
