//! The level that a stream keeps, which tells a decoder whether it can play it. The limits are those of Annex A of
//! H.264, for the High profile.

/// Level 5.2, above which few hardware decoders go, as a `level_idc`: ten times the level.
pub(in super::super) const HIGHEST_COMMON_LEVEL: u8 = 52;
/// Level 6.2, the highest that there is, as a `level_idc`.
pub(in super::super) const HIGHEST_LEVEL: u8 = 62;

/// Bits in the unit of a level's rate and buffer, for the High profile.
const BIT_UNIT: f64 = 1250.0;
/// The side of a macroblock, in pixels.
const MACROBLOCK_SIDE: u32 = 16;
/// A macroblock's bytes before it is compressed.
const RAW_BYTES: f64 = 384.0;
/// The least that every level here compresses a frame by.
const MIN_COMPRESSION: f64 = 2.0;

/// The most that a stream of one level may ask of a decoder.
struct Level {
    /// Ten times the level.
    idc: u8,
    macroblocks_a_second: u32,
    macroblocks_a_frame: u32,
    /// In [`BIT_UNIT`]s a second.
    bitrate: u32,
    /// The buffer of encoded frames, in [`BIT_UNIT`]s.
    buffer: u32,
}

const fn level(idc: u8, macroblocks_a_second: u32, macroblocks_a_frame: u32, bitrate: u32, buffer: u32) -> Level {
    Level { idc, macroblocks_a_second, macroblocks_a_frame, bitrate, buffer }
}

/// The levels from 4.1 up. Every decoder of the High profile that is still in use takes the first of these.
const LEVELS: [Level; 8] = [
    level(41, 245_760, 8_192, 50_000, 62_500),
    level(42, 522_240, 8_704, 50_000, 62_500),
    level(50, 589_824, 22_080, 135_000, 135_000),
    level(51, 983_040, 36_864, 240_000, 240_000),
    level(52, 2_073_600, 36_864, 240_000, 240_000),
    level(60, 4_177_920, 139_264, 240_000, 240_000),
    level(61, 8_355_840, 139_264, 480_000, 480_000),
    level(62, 16_711_680, 139_264, 800_000, 800_000),
];

impl Level {
    /// Returns whether a stream keeps this level. `size` is in pixels, and `frame_bytes` has the length of each frame.
    fn holds(&self, size: [u32; 2], fps: f64, frame_bytes: &[u32]) -> bool {
        let [across, down] = size.map(|side| side.div_ceil(MACROBLOCK_SIDE));
        let macroblocks = f64::from(across * down);
        let macroblock_rate = f64::from(self.macroblocks_a_second);
        let max_fps = if self.idc < 60 { 172.0 } else { 300.0 };
        let frames_fit = across * down <= self.macroblocks_a_frame
            && across.max(down).pow(2) <= 8 * self.macroblocks_a_frame
            && fps <= max_fps
            && macroblocks * fps <= macroblock_rate;

        let max_bytes = |index: usize| {
            let decodable = if index == 0 { macroblocks.max(macroblock_rate / max_fps) } else { macroblock_rate / fps };
            RAW_BYTES * decodable / MIN_COMPRESSION
        };
        let compressed = frame_bytes.iter().enumerate().all(|(index, &bytes)| f64::from(bytes) <= max_bytes(index));

        // A leaky bucket: frames go into the decoder's buffer, and leave it at the level's rate.
        let bits_a_frame = f64::from(self.bitrate) * BIT_UNIT / fps;
        let mut backlog = 0.0f64;
        let buffered = frame_bytes.iter().all(|&bytes| {
            backlog = (backlog - bits_a_frame).max(0.0) + 8.0 * f64::from(bytes);
            backlog <= f64::from(self.buffer) * BIT_UNIT
        });
        // A short film could keep to the buffer at any rate, but may be looped or joined to others.
        let bits: f64 = frame_bytes.iter().map(|&bytes| 8.0 * f64::from(bytes)).sum();
        frames_fit && compressed && buffered && bits <= bits_a_frame * frame_bytes.len() as f64
    }
}

/// Returns the lowest `level_idc` from `least` up that frames of these sizes keep, if there is one.
pub(in super::super) fn lowest_level(least: u8, size: [u32; 2], fps: f64, frame_bytes: &[u32]) -> Option<u8> {
    LEVELS.iter().find(|level| level.idc >= least && level.holds(size, fps, frame_bytes)).map(|level| level.idc)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_level_rises_with_the_rate_the_size_and_a_burst() {
        let steady =
            |size, fps: f64, megabits: f64| lowest_level(0, size, fps, &[(megabits * 125_000.0 / fps) as u32; 600]);
        let hd = [1920, 1080];
        assert_eq!(steady(hd, 30.0, 20.0), Some(41));
        assert_eq!([62.0, 63.0, 169.0, 301.0].map(|rate| steady(hd, 60.0, rate)), [42, 50, 51, 61].map(Some));
        assert_eq!([30.0, 60.0].map(|fps| steady([3840, 2160], fps, 20.0)), [51, 52].map(Some));
        assert_eq!([steady(hd, 60.0, 1001.0), steady([64, 64], 500.0, 1.0)], [None; 2]);

        // Two seconds at 120 Mbit/s overfill level 4.2's buffer of 78 Mbit, though the mean is 24.
        let mut burst = [10; 600];
        burst[100..220].fill(250_000);
        assert_eq!(lowest_level(0, hd, 60.0, &burst), Some(50));
    }
}
