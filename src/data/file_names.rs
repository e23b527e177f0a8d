//! The names of the files that a cloud was merged from. They lie in comments, or else in a record of
//! the LAS file that such a cloud was written to.

use std::sync::Arc;

use super::comments::Label;
use super::{LasHeader, LasRecord, Provenance};

impl Provenance {
    /// The owner and the number of the LAS record, which has a name on each line.
    #[doc(hidden)]
    pub const FILE_NAMES_RECORD: (&str, u16) = ("Nearwalk", 1);

    /// By the numbers in the attribute [`FILE`](super::FILE).
    pub fn file_names(&self) -> Vec<String> {
        let record = self.las.as_ref().and_then(|las| {
            let mut records = las.before.iter().chain(&las.after);
            records.find(|record| lists_files(record))
        });
        match record {
            Some(record) => {
                let text = String::from_utf8_lossy(&record.data);
                text.lines().map(str::to_owned).collect()
            }
            None => self.file_names_in_comments(),
        }
    }

    /// Those that no LAS record holds yet.
    #[doc(hidden)]
    pub fn file_names_in_comments(&self) -> Vec<String> {
        self.list(Label::MergedFile).map(str::to_owned).collect()
    }

    #[doc(hidden)]
    pub fn set_file_names(&mut self, names: &[String]) {
        if let Some(LasHeader { before, after, .. }) = self.las.as_mut().map(Arc::make_mut) {
            before.retain(|record| !lists_files(record));
            after.retain(|record| !lists_files(record));
        }
        self.set_list(Label::MergedFile, names);
    }
}

fn lists_files(record: &LasRecord) -> bool {
    let (owner, number) = Provenance::FILE_NAMES_RECORD;
    record.number == number && record.owner.starts_with(owner.as_bytes())
}
