//! Looks for a copy of NVRTC that suits both the driver and the GPU.

use std::env;
use std::path::{Path, PathBuf};

use super::Nvrtc;
use super::advice::Install;

/// The range of major versions that Nearwalk can use.
pub const NEWEST: i32 = 13;
const OLDEST: i32 = 12;

/// Where NVIDIA's wheels put the library: for CUDA 13 and 12, on Linux and on Windows.
const IN_WHEELS: [&str; 4] = [
    "nvidia/cu13/lib",
    "nvidia/cuda_nvrtc/lib",
    "nvidia/cu13/bin/x86_64",
    "nvidia/cuda_nvrtc/bin",
];

/// The first NVRTC that knows `architecture`, and whose output a driver for CUDA `driver_major`
/// accepts. The error says what was wrong, and how to get the right one.
pub fn find(driver_major: i32, architecture: i32) -> Result<Nvrtc, String> {
    let majors = || (OLDEST..=NEWEST).rev();
    let in_folders = folders()
        .into_iter()
        .flat_map(|folder| majors().filter_map(move |major| open_in(&folder, major)));
    let on_library_path = majors()
        .filter_map(|major| Nvrtc::open(file_names(major, cfg!(windows))[0].as_ref(), &[]).ok());
    let mut first_problem = None;
    for nvrtc in in_folders.chain(on_library_path) {
        let (major, minor) = nvrtc.version;
        let problem = if major > driver_major {
            format!(
                "NVRTC {major}.{minor} is too new for this driver, which is for CUDA {driver_major}"
            )
        } else if !nvrtc.knows(architecture) {
            let capability = format!("{}.{}", architecture / 10, architecture % 10);
            format!(
                "NVRTC {major}.{minor} does not know this GPU, of compute capability {capability}"
            )
        } else {
            return Ok(nvrtc);
        };
        first_problem.get_or_insert(problem);
    }
    let install = Install::of(&env::current_exe().unwrap_or_default());
    let advice = install.advice(
        driver_major.min(NEWEST),
        first_problem.is_some(),
        &own_folder().unwrap_or_default(),
    );
    let problem = first_problem.unwrap_or("NVRTC, the CUDA compiler library, was not found".into());
    Err(format!("{problem}; {advice}"))
}

fn own_folder() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("nearwalk").join("nvrtc"))
}

fn folders() -> Vec<PathBuf> {
    let setting = |name| env::var_os(name).map(PathBuf::from);
    let with_wheels = |folder: PathBuf| {
        IN_WHEELS
            .map(|wheel| folder.join(wheel))
            .into_iter()
            .chain([folder])
    };
    let mut folders = Vec::new();
    if let Some(named) = env::var_os("NEARWALK_NVRTC_DIR") {
        folders.extend(env::split_paths(&named).flat_map(with_wheels));
    }
    folders.extend(
        env::current_exe()
            .ok()
            .and_then(|program| Some(program.parent()?.to_owned())),
    );
    folders.extend(own_folder().into_iter().flat_map(with_wheels));
    for toolkit in [
        setting("CUDA_HOME"),
        setting("CUDA_PATH"),
        Some("/usr/local/cuda".into()),
    ]
    .into_iter()
    .flatten()
    {
        folders.extend(["lib64", "bin", "bin/x64"].map(|libraries| toolkit.join(libraries)));
    }
    // PyTorch brings NVIDIA's wheel into its environment, or on Windows keeps NVRTC among its own
    // libraries.
    for environment in [setting("VIRTUAL_ENV"), setting("CONDA_PREFIX")]
        .into_iter()
        .flatten()
    {
        for python in entries(&environment.join("lib"), "python3")
            .into_iter()
            .chain([environment.join("Lib")])
        {
            folders.extend(
                IN_WHEELS
                    .iter()
                    .chain(&["torch/lib"])
                    .map(|place| python.join("site-packages").join(place)),
            );
        }
    }
    folders
}

/// The library's name, and how that of its built-ins starts.
fn file_names(major: i32, on_windows: bool) -> [String; 2] {
    if on_windows {
        [
            format!("nvrtc64_{major}0_0.dll"),
            format!("nvrtc-builtins64_{major}"),
        ]
    } else {
        [
            format!("libnvrtc.so.{major}"),
            format!("libnvrtc-builtins.so.{major}"),
        ]
    }
}

fn open_in(folder: &Path, major: i32) -> Option<Nvrtc> {
    let [library, builtins] = file_names(major, cfg!(windows)).map(|name| entries(folder, &name));
    if builtins.is_empty() {
        return None;
    }
    Nvrtc::open(library.first()?, &builtins).ok()
}

fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    all.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix))
        .map(|entry| entry.path())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_has_a_name_for_each_version() {
        assert_eq!(
            [12, 13].map(|major| file_names(major, true)[0].clone()),
            ["nvrtc64_120_0.dll", "nvrtc64_130_0.dll"]
        );
    }

    #[test]
    #[cfg(not(target_os = "macos"))]
    fn a_compiler_must_suit_the_driver_and_know_the_gpu() {
        let problem =
            |driver_major, architecture| find(driver_major, architecture).err().unwrap_or_default();
        assert_eq!(problem(NEWEST, 86), "");
        assert!(
            problem(NEWEST, 991).contains("does not know this GPU, of compute capability 99.1")
        );
        assert!(problem(OLDEST - 1, 86).contains("too new for this driver"));
    }
}
