//! How to get NVRTC, which depends on how Nearwalk was installed.

use std::path::{Path, PathBuf};

#[derive(Debug, PartialEq, Eq)]
pub enum Install {
    Wheel,
    /// With the script that installs NVRTC.
    Checkout(PathBuf),
    /// A release archive, which carries the newest major version.
    Archive,
    Cargo,
}

impl Install {
    /// Tells from the running `program`, which for a wheel is the interpreter.
    pub fn of(program: &Path) -> Self {
        let mut scripts = program
            .ancestors()
            .map(|folder| folder.join("scripts/install-nvrtc"));
        if program
            .file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with("python"))
        {
            Self::Wheel
        } else if program.with_file_name("LICENSE-NVRTC.txt").exists() {
            Self::Archive
        } else if let Some(script) = scripts.find(|script| script.exists()) {
            Self::Checkout(script)
        } else {
            Self::Cargo
        }
    }

    /// How to get version `major`. `folder` is one that is searched under every install.
    pub fn advice(&self, major: i32, has_another: bool, folder: &Path) -> String {
        let package = if major == 12 {
            "nvidia-cuda-nvrtc-cu12"
        } else {
            "\"nvidia-cuda-nvrtc==13.*\""
        };
        let into_folder = format!(
            "run: pip install --upgrade --target \"{}\" {package}",
            folder.display()
        );
        match self {
            Self::Wheel => format!("run: pip install --upgrade {package}"),
            // The script installs one fixed version, which may be the copy that was just refused.
            Self::Checkout(script) if cfg!(target_os = "linux") && !has_another => {
                format!("run {}", script.display())
            }
            Self::Archive if major == 12 => {
                format!("update the driver to 580 or later, or {into_folder}")
            }
            Self::Archive if !has_another => {
                "unpack the whole archive again, and leave the program in its folder".into()
            }
            _ => into_folder,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_fits_the_install_and_the_driver() {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        for marker in [
            "checkout/scripts/install-nvrtc",
            "archive/LICENSE-NVRTC.txt",
        ]
        .map(path)
        {
            std::fs::create_dir_all(marker.parent().unwrap()).unwrap();
            std::fs::write(marker, "").unwrap();
        }
        let script = path("checkout").join("scripts/install-nvrtc");
        assert_eq!(
            Install::of(&path("checkout/target/release/nearwalk")),
            Install::Checkout(script)
        );

        let advice =
            |program, major| Install::of(&path(program)).advice(major, false, Path::new("data"));
        assert_eq!(
            advice("checkout/.venv/bin/python3.12", 12),
            "run: pip install --upgrade nvidia-cuda-nvrtc-cu12"
        );
        assert!(advice("archive/nearwalk", 12).starts_with("update the driver"));
        assert!(advice("archive/nearwalk", 13).starts_with("unpack the whole archive"));
        assert!(
            advice(".cargo/bin/nearwalk", 13)
                .ends_with(r#"--target "data" "nvidia-cuda-nvrtc==13.*""#)
        );
    }
}
