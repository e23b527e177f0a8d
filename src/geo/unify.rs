//! Brings clouds into one system, so that they can be merged.

use super::conversion::convert;
use super::{Conversion, Error, System};
use crate::data::{Crs, Dataset};

/// The system that the clouds now share, and how they came to.
#[derive(Default)]
pub struct Unified {
    /// That of the first cloud which names one.
    pub crs: Option<Crs>,
    /// The numbers of the clouds that named none, and are taken to be in it.
    pub undeclared: Vec<usize>,
    /// The numbers of those whose coordinates changed.
    pub converted: Vec<usize>,
}

/// Converts each cloud into the system of the first that names one. An error comes with its cloud's
/// number.
pub fn unify(clouds: &mut [Dataset]) -> Result<Unified, (usize, Error)> {
    let declared = Vec::from_iter(clouds.iter().map(|cloud| cloud.provenance.crs()));
    let Some(first) = declared.iter().position(Option::is_some) else {
        return Ok(Unified::default());
    };
    let target = System::of(&clouds[first]).and_then(|system| system.ok_or(Error::Undeclared));
    let mut unified = Unified {
        crs: declared[first].clone(),
        ..Unified::default()
    };
    let mut seen: Vec<System> = Vec::new();
    for (number, cloud) in clouds.iter_mut().enumerate() {
        if declared[number].is_none() {
            unified.undeclared.push(number);
        } else if declared[number] != declared[first] {
            let target = target.as_ref().map_err(|error| (first, error.clone()))?;
            let is_moved = bring_into(target, cloud, &mut seen).map_err(|error| (number, error))?;
            unified.converted.extend(is_moved.then_some(number));
        }
    }
    Ok(unified)
}

/// Tells whether that changed its coordinates. `seen` has the systems of the clouds before it.
fn bring_into(target: &System, cloud: &mut Dataset, seen: &mut Vec<System>) -> Result<bool, Error> {
    let own = System::of(cloud)?.ok_or(Error::Undeclared)?;
    // Heights on two datums both go with a target that names none, but not with each other.
    if !seen.contains(&own) {
        for earlier in &*seen {
            Conversion::new(&own, earlier)?;
        }
        seen.push(own.clone());
    }
    *cloud = convert(cloud, &own, target)?;
    Ok(!Conversion::new(&own, target)?.is_identity())
}
