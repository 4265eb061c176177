//! Reads content into a new `bytes`, on several cores.
//!
//! Most of the time goes into the first touch of fresh memory, and `PyBytes::new_with` does all of that on one thread.
#![allow(unsafe_code)]

use std::io::{self, BufRead};
use std::mem::MaybeUninit;
use std::thread;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::flowfile::Content;
use crate::platform::prefer_huge_pages;

/// No thread gets less than this.
const SHARE: usize = 16 << 20;

pub fn read<'py>(py: Python<'py>, content: &Content) -> PyResult<io::Result<Bound<'py, PyBytes>>> {
    let size = content.len() as usize;
    // SAFETY: given a null pointer, the call makes a `bytes` of this size for its caller to fill. Nothing else refers to
    // it, it outlives the slice, and it is returned only once every byte has been written.
    let (bytes, buffer) = unsafe {
        let bytes =
            Bound::from_owned_ptr_or_err(py, ffi::PyBytes_FromStringAndSize(std::ptr::null(), size.try_into()?))?;
        let start = ffi::PyBytes_AsString(bytes.as_ptr()).cast::<MaybeUninit<u8>>();
        (bytes.cast_into::<PyBytes>()?, std::slice::from_raw_parts_mut(start, size))
    };
    Ok(py.detach(|| fill_in_shares(content, buffer)).map(|()| bytes))
}

fn fill_in_shares(content: &Content, buffer: &mut [MaybeUninit<u8>]) -> io::Result<()> {
    if buffer.len() < 2 * SHARE {
        return fill(content, buffer);
    }
    prefer_huge_pages(buffer);
    let share = buffer.len().div_ceil(thread::available_parallelism()?.get()).max(SHARE);
    thread::scope(|scope| {
        let fillers = buffer.chunks_mut(share).zip((0..).step_by(share)).map(|(part, start)| {
            let content = content.slice(start..start + part.len() as u64);
            thread::Builder::new().spawn_scoped(scope, move || fill(&content, part))
        });
        let fillers = fillers.collect::<io::Result<Vec<_>>>()?;
        fillers.into_iter().try_for_each(|filler| filler.join().expect("reading does not panic"))
    })
}

fn fill(content: &Content, mut buffer: &mut [MaybeUninit<u8>]) -> io::Result<()> {
    let mut reader = content.reader()?;
    while !buffer.is_empty() {
        let bytes = reader.fill_buf()?;
        let part = buffer.split_off_mut(..bytes.len()).filter(|part| !part.is_empty());
        let part = part.ok_or(io::ErrorKind::UnexpectedEof)?;
        part.iter_mut().zip(bytes).for_each(|(place, byte)| _ = place.write(*byte));
        reader.consume(part.len());
    }
    Ok(())
}
