//! The coordinate system in which a layer is shown and measured.

use serde::{Deserialize, Serialize};

use super::plain::{IdRecord, PlainRecord};
use crate::data::{Dataset, Progress};
use crate::geo::{Conversion, System};
use crate::scene::error::JobError;
use crate::scene::model::Frame;

#[derive(Clone, Serialize, Deserialize)]
pub struct FrameRecord {
    /// The WKT of the dataset's system, and of the frame.
    systems: Option<[String; 2]>,
    apart: Option<IdRecord>,
}

impl FrameRecord {
    pub fn of(frame: &Frame) -> Self {
        let systems = |it: &Conversion| [it.from(), it.to()].map(System::to_wkt);
        Self {
            systems: frame.conversion.as_ref().map(systems),
            apart: PlainRecord::of(&frame.apart),
        }
    }

    /// A scene with no record was measured in its files' own numbers, and stays so.
    pub fn read(record: Option<&Self>, dataset: &Dataset) -> Result<Frame, JobError> {
        let Some(record) = record else {
            let own = Conversion::into_own_frame("", dataset, &Progress::default());
            return Ok(Frame {
                conversion: own.filter(Conversion::is_identity),
                apart: None,
            });
        };
        let conversion =
            |[from, to]: &[String; 2]| Conversion::restore(&from.parse()?, &to.parse()?);
        Ok(Frame {
            conversion: record.systems.as_ref().map(conversion).transpose()?,
            apart: record.apart.to_model(),
        })
    }
}
