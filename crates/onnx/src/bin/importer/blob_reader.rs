//! Reading a user's file piece by piece, so that its size costs neither time nor memory.

use std::io::{self, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use web_sys::{Blob, FileReaderSync};

/// Only a worker may wait for a read.
pub struct BlobReader {
    blob: Blob,
    position: u64,
}

impl From<Blob> for BlobReader {
    fn from(blob: Blob) -> Self {
        Self { blob, position: 0 }
    }
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position as f64;
        let piece = (self.blob.slice_with_f64_and_f64(start, start + buffer.len() as f64))
            .and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece))
            .map_err(|_| io::Error::other("the browser could not read it"))?;
        let piece = Uint8Array::new(&piece);
        let len = piece.length() as usize;
        piece.copy_to(&mut buffer[..len]);
        self.position += len as u64;
        Ok(len)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (from, offset) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::Current(offset) => (self.position, offset),
            SeekFrom::End(offset) => (self.blob.size() as u64, offset),
        };
        self.position = from.checked_add_signed(offset).ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
