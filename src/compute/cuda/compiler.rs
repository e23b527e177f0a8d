//! Turns the sources in `kernels/` into machine code for one card, with a cache on disk.
//!
//! The output is a CUBIN and not PTX, because drivers reject PTX from a compiler newer than themselves.

use std::ffi::{CStr, CString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use cudarc::nvrtc::{result, sys};

use super::nvrtc;
use crate::compute::{Error, Result};

macro_rules! sources {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../../../kernels/", $name)))),+] };
}

/// Every file that a program may name or include.
const SOURCES: &[(&str, &str)] = sources![
    "common.cuh",
    "real.cuh",
    "rank.cuh",
    "scan.cu",
    "sort.cu",
    "space.cuh",
    "order.cu",
    "tree.cuh",
    "traverse.cuh",
    "search.cu",
    "farthest.cuh",
    "farthest.cu",
    "farthest_rows.cu",
    "link.cu",
    "features.cuh",
    "tensor.cuh",
    "rows.cu",
    "filter.cu",
    "direct.cu",
    "select.cu",
    "walk.cu",
    "embed.cu",
    "hilbert.cuh",
    "layout.cu",
    "distance.cu",
    "lent.cu",
];

/// A file in `kernels/` and the macros that specialise it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    file: &'static str,
    macros: Vec<(&'static str, u64)>,
}

impl Program {
    pub fn new(file: &'static str) -> Self {
        Self { file, macros: Vec::new() }
    }

    pub fn define(mut self, name: &'static str, value: impl TryInto<u64>) -> Self {
        self.macros.push((name, value.try_into().unwrap_or(u64::MAX)));
        self
    }

    /// The machine code, from the cache if it is there.
    pub(super) fn cubin(&self, architecture: i32) -> Result<Vec<u8>> {
        let mut hasher = DefaultHasher::new();
        (SOURCES, self.file, self.options(architecture), nvrtc::version()).hash(&mut hasher);
        let name = format!("nearwalk/kernels/{:016x}.cubin", hasher.finish());
        let cached = dirs::cache_dir().map(|cache| cache.join(name));
        if let Some(cubin) = cached.as_ref().and_then(|path| std::fs::read(path).ok()) {
            return Ok(cubin);
        }
        let cubin = self.compile(architecture)?;
        // A cache that cannot be written only costs the next start a compile.
        cached.and_then(|path| store(&path, &cubin));
        Ok(cubin)
    }

    fn options(&self, architecture: i32) -> Vec<String> {
        // The CPU must get the same bits, so multiplies and adds fuse only where the source says so.
        let fixed = [format!("-arch=sm_{architecture}"), "--std=c++17".into(), "--fmad=false".into()];
        fixed.into_iter().chain(self.macros.iter().map(|(name, value)| format!("-D{name}={value}"))).collect()
    }

    pub(super) fn compile(&self, architecture: i32) -> Result<Vec<u8>> {
        let c_text = |text: &str| CString::new(text).expect("kernel sources hold no NUL");
        let main = c_text(&format!("#include \"{}\"", self.file));
        let files: Vec<_> = SOURCES.iter().map(|(name, text)| (c_text(name), c_text(text))).collect();
        let (names, texts): (Vec<_>, Vec<_>) = files.iter().map(|(name, text)| (name.as_ptr(), text.as_ptr())).unzip();
        let failure = |cause: String| Error::Cuda(format!("{} did not compile: {cause}", self.file));

        let mut program = std::ptr::null_mut();
        let count = files.len() as i32;
        // SAFETY: the strings outlive the program, which is destroyed once and not used after that.
        unsafe {
            sys::nvrtcCreateProgram(
                &mut program,
                main.as_ptr(),
                c"main".as_ptr(),
                count,
                texts.as_ptr(),
                names.as_ptr(),
            )
            .result()
            .map_err(|fault| failure(fault.to_string()))?;
            let compiled = result::compile_program(program, &self.options(architecture));
            let cubin = compiled.and_then(|()| cubin_of(program)).map_err(|fault| {
                let log = result::get_program_log(program);
                failure(log.map_or(fault.to_string(), |log| CStr::from_ptr(log.as_ptr()).to_string_lossy().into()))
            });
            sys::nvrtcDestroyProgram(&mut program);
            cubin
        }
    }
}

/// # Safety
/// `program` must be live and compiled.
unsafe fn cubin_of(program: sys::nvrtcProgram) -> Result<Vec<u8>, result::NvrtcError> {
    let mut size = 0;
    // SAFETY: the caller vouches for the program, and the buffer has the size that NVRTC asked for.
    unsafe {
        sys::nvrtcGetCUBINSize(program, &mut size).result()?;
        let mut cubin = vec![0u8; size];
        sys::nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result()?;
        Ok(cubin)
    }
}

/// Writes whole or not at all, since the driver would load a cut file.
fn store(path: &Path, cubin: &[u8]) -> Option<()> {
    let folder = path.parent()?;
    std::fs::create_dir_all(folder).ok()?;
    let mut file = tempfile::NamedTempFile::new_in(folder).ok()?;
    file.write_all(cubin).and_then(|()| file.as_file().sync_data()).ok()?;
    file.persist(path).ok().map(drop)
}
