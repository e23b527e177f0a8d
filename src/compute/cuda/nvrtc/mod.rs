//! NVRTC, NVIDIA's run-time compiler, which is no part of the driver.
//!
//! Its functions are called through the handle of the copy that was chosen. cudarc's bindings would
//! open a library by name again, and could get another.

mod advice;
mod find;

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;

pub use find::{NEWEST, find};
use libloading::Library;

type Handle = *mut c_void;
type Strings = *const *const c_char;
/// 0 is success.
type Status = c_int;
/// The two functions that give the size of one of a program's outputs, and the output.
type Getters = (
    unsafe extern "C" fn(Handle, *mut usize) -> Status,
    unsafe extern "C" fn(Handle, *mut u8) -> Status,
);

pub struct Nvrtc {
    /// Major and minor.
    pub version: (i32, i32),
    architectures: Vec<i32>,
    create: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> Status,
    compile: unsafe extern "C" fn(Handle, c_int, Strings) -> Status,
    destroy: unsafe extern "C" fn(*mut Handle) -> Status,
    cubin: Getters,
    log: Getters,
    /// These keep the functions above loaded.
    _libraries: (Library, Vec<Library>),
}

/// What a successful compile gives.
pub struct Compiled {
    pub cubin: Vec<u8>,
    pub log: String,
}

impl Nvrtc {
    fn open(path: &Path, builtins: &[std::path::PathBuf]) -> Result<Self, libloading::Error> {
        // SAFETY: NVIDIA's libraries have initialisers with no preconditions. The types are those
        // of nvrtc.h, and the list of architectures has the length that NVRTC asked for.
        unsafe {
            // NVRTC opens its built-ins by bare name, which resolves to a copy that is already
            // loaded.
            let builtins = builtins
                .iter()
                .filter_map(|path| Library::new(path).ok())
                .collect();
            let library = Library::new(path)?;
            let mut version = (0, 0);
            let mut count = 0;
            let get_version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> Status =
                *library.get("nvrtcVersion")?;
            get_version(&mut version.0, &mut version.1);
            let get_numbers =
                |name: &str| library.get::<unsafe extern "C" fn(*mut c_int) -> Status>(name);
            get_numbers("nvrtcGetNumSupportedArchs")?(&mut count);
            let mut architectures = vec![0; count as usize];
            get_numbers("nvrtcGetSupportedArchs")?(architectures.as_mut_ptr());
            Ok(Self {
                version,
                architectures,
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                cubin: (
                    *library.get("nvrtcGetCUBINSize")?,
                    *library.get("nvrtcGetCUBIN")?,
                ),
                log: (
                    *library.get("nvrtcGetProgramLogSize")?,
                    *library.get("nvrtcGetProgramLog")?,
                ),
                _libraries: (library, builtins),
            })
        }
    }

    pub fn knows(&self, architecture: i32) -> bool {
        self.architectures.contains(&architecture)
    }

    /// Compiles `source`, which may include the named `headers`. The error is the compiler's log.
    pub fn compile(
        &self,
        source: &str,
        headers: &[(&str, &str)],
        options: &[String],
    ) -> Result<Compiled, String> {
        let c_text = |text: &str| CString::new(text).expect("kernel sources hold no NUL");
        let pointers = |texts: &[CString]| Vec::from_iter(texts.iter().map(|text| text.as_ptr()));
        let source = c_text(source);
        let (names, texts): (Vec<_>, Vec<_>) = headers
            .iter()
            .map(|(name, text)| (c_text(name), c_text(text)))
            .unzip();
        let options = Vec::from_iter(options.iter().map(|option| c_text(option)));
        let names = pointers(&names);
        let texts = pointers(&texts);
        let options = pointers(&options);

        let mut program = std::ptr::null_mut();
        let count = headers.len() as c_int;
        // SAFETY: the strings outlive the program, which is destroyed once and not used after that.
        // Each output's buffer has the size that NVRTC asked for.
        unsafe {
            let status = (self.create)(
                &mut program,
                source.as_ptr(),
                c"main".as_ptr(),
                count,
                texts.as_ptr(),
                names.as_ptr(),
            );
            if status != 0 {
                return Err(format!("NVRTC error {status}"));
            }
            let status = (self.compile)(program, options.len() as c_int, options.as_ptr());
            let output = |(get_size, get): Getters| {
                let mut size = 0;
                get_size(program, &mut size);
                let mut bytes = vec![0; size];
                get(program, bytes.as_mut_ptr());
                bytes
            };
            let log = String::from_utf8_lossy(&output(self.log))
                .trim_end_matches('\0')
                .to_owned();
            let outcome = match status {
                0 => Ok(Compiled {
                    cubin: output(self.cubin),
                    log,
                }),
                _ => Err(format!("NVRTC error {status}: {log}")),
            };
            (self.destroy)(&mut program);
            outcome
        }
    }
}
