//! A cache as one file of USD text, with a `Points` prim for each flock or colony and a time sample for each frame.
//!
//! USD lists all the samples of one attribute together, and frames come with one sample of each. So each attribute grows
//! in a *spool* file of its own, and those are joined at the end.

use std::collections::BTreeSet;
use std::fs::{File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};

use super::{CacheFrame, CameraSample, write_each};
use crate::appearance::particle::Particle;
use crate::error::{Error, Result};
use crate::export::output::sync;
use crate::export::plan::Plan;
use crate::export::scratch_dir::missing_part_error;
use crate::record::{Reader, Writer, ensure_valid};
use crate::world::World;

/// Writes one element of an array.
type ElementWriter = fn(&mut Vec<u8>, &Particle) -> io::Result<()>;

/// The attributes that have an element for each particle: their type and name, and their writer.
const ARRAYS: [(&str, ElementWriter); 7] = [
    ("point3f[] points", |to, particle| write_vector(to, particle.position)),
    ("vector3f[] velocities", |to, particle| write_vector(to, particle.velocity)),
    ("int64[] ids", |to, particle| write!(to, "{}", particle.id)),
    ("float[] widths", |to, particle| write!(to, "{}", particle.size)),
    ("color3f[] primvars:displayColor", |to, particle| write_vector(to, particle.color.truncate())),
    ("float[] primvars:displayOpacity", |to, particle| write!(to, "{}", particle.color.w)),
    ("float[] primvars:age", |to, particle| write!(to, "{}", particle.age)),
];
const EXTENT: &str = "float3[] extent";
/// The attributes of the camera that can change.
const CAMERA_ATTRIBUTES: [&str; 4] =
    ["matrix4d xformOp:transform", "float focalLength", "float focusDistance", "float fStop"];
const CAMERA_NAME: &str = "camera";
/// USD gives a film and a focal length in tenths of the scene's unit.
const LENS_UNIT: f64 = 0.1;
/// The width of the camera's film, in that unit: the 36 mm of a full-frame camera.
const FILM_WIDTH: f64 = 0.36;
/// The metres in a point of a 2D world, in which a point is about a pixel. In 3D a point is a metre.
const METRES_IN_2D: f64 = 0.01;

fn write_vector(to: &mut dyn Write, Vec3 { x, y, z }: Vec3) -> io::Result<()> {
    write!(to, "({x},{y},{z})")
}

/// Returns names that USD takes for prims, one for each of `names` and all different.
fn prim_names(names: Vec<String>) -> Vec<String> {
    let mut taken = BTreeSet::from([CAMERA_NAME.to_string()]);
    let prim_name = |name: String| {
        let mut name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if name.starts_with(|first: char| first.is_ascii_digit()) {
            name.insert(0, '_');
        }
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    names.into_iter().map(prim_name).collect()
}

/// Writes the least and the greatest corner of the box that holds `particles`, each as a ball of its size.
fn write_extent(to: &mut dyn Write, particles: &[Particle]) -> io::Result<()> {
    let least = particles.iter().map(|particle| particle.position - particle.size / 2.0).reduce(Vec3::min);
    let greatest = particles.iter().map(|particle| particle.position + particle.size / 2.0).reduce(Vec3::max);
    write!(to, "[")?;
    write_vector(to, least.unwrap_or_default())?;
    write!(to, ",")?;
    write_vector(to, greatest.unwrap_or_default())?;
    write!(to, "]")
}

fn write_array(to: &mut dyn Write, particles: &[Particle], write_element: ElementWriter) -> io::Result<()> {
    let first_id = particles.first().map(|particle| particle.id);
    write!(to, "[")?;
    write_each(to, particles, |to, particle| {
        if Some(particle.id) != first_id {
            to.push(b',');
        }
        write_element(to, particle)
    })?;
    write!(to, "]")
}

/// Returns the value of each of [`CAMERA_ATTRIBUTES`].
fn camera_values(&CameraSample { eye, focus, aperture }: &CameraSample) -> [String; 4] {
    // A camera of USD looks along its own -Z, with Y up.
    let [right, down, ahead] = eye.axes();
    let row = |DVec3 { x, y, z }: DVec3, w: u32| format!("({x},{y},{z},{w})");
    let matrix = format!("({},{},{},{})", row(right, 0), row(-down, 0), row(-ahead, 0), row(eye.position, 1));
    let focal_length = FILM_WIDTH * eye.focal_length / eye.frame.x;
    // An f-number of 0 is a pinhole's.
    let f_stop = if aperture > 0.0 { LENS_UNIT * focal_length / aperture } else { 0.0 };
    [matrix, focal_length.to_string(), focus.to_string(), f_stop.to_string()]
}

/// A USD file that is being written.
pub(in super::super) struct Usd {
    /// The scratch folder, which holds the spools.
    folder: PathBuf,
    /// The name of each `Points` prim.
    prims: Vec<String>,
    /// The world's height, in points.
    height: f64,
    is_3d: bool,
}

impl Usd {
    /// Starts a file, or with a `saved` state cuts its spools back to where it [paused](Self::pause).
    pub(in super::super) fn new(folder: &Path, world: &World, saved: Option<Reader>) -> Result<Self> {
        let prims = prim_names(world.cloud_names());
        let usd = Self { folder: folder.into(), prims, height: world.size().y, is_3d: world.depth().is_some() };
        let lengths = match saved {
            Some(mut saved) => saved.list()?,
            None => vec![0; usd.spool_count()],
        };
        ensure_valid(lengths.len() == usd.spool_count())?;
        for (path, length) in usd.spools_in(folder).zip(lengths) {
            let spool = OpenOptions::new().create(true).truncate(false).write(true).open(&path);
            let spool = spool.map_err(Error::write(&path))?;
            if !spool.metadata().is_ok_and(|metadata| metadata.len() >= length) {
                return Err(missing_part_error(&path));
            }
            spool.set_len(length).map_err(Error::write(&path))?;
        }
        Ok(usd)
    }

    fn spool_count(&self) -> usize {
        self.prims.len() * (ARRAYS.len() + 1) + if self.is_3d { CAMERA_ATTRIBUTES.len() } else { 0 }
    }

    /// Returns the paths of the spools in a `folder`: for each prim those of its arrays and its extent, and then the
    /// camera's.
    fn spools_in(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        (0..self.spool_count()).map(move |index| folder.join(format!("samples-{index}.part")))
    }

    /// Adds the output's frame of this `number`.
    pub(in super::super) fn push(&self, number: u64, frame: &CacheFrame) -> io::Result<()> {
        let mut spools = self.spools_in(&self.folder);
        let mut add_sample = |write_value: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
            let path = spools.next().expect("each attribute has a spool");
            let mut spool = BufWriter::new(OpenOptions::new().append(true).open(path)?);
            write!(spool, "            {number}: ")?;
            write_value(&mut spool)?;
            writeln!(spool, ",")?;
            spool.flush()
        };
        for cloud in &frame.clouds {
            for (_, write_element) in ARRAYS {
                add_sample(&|to| write_array(to, &cloud.particles, write_element))?;
            }
            add_sample(&|to| write_extent(to, &cloud.particles))?;
        }
        for value in frame.camera.iter().flat_map(camera_values) {
            add_sample(&|to| write!(to, "{value}"))?;
        }
        Ok(())
    }

    /// Adds the frames that another file of the same world has in its scratch `folder`, given its `saved` state.
    pub(in super::super) fn append(&self, folder: &Path, saved: &mut Reader) -> Result<()> {
        let lengths: Vec<u64> = saved.list_of(self.spool_count())?;
        for ((ours, theirs), length) in self.spools_in(&self.folder).zip(self.spools_in(folder)).zip(lengths) {
            let mut samples = File::open(&theirs).map_err(|_| missing_part_error(&theirs))?;
            let mut spool = OpenOptions::new().append(true).open(&ours).map_err(Error::write(&ours))?;
            if io::copy(&mut samples, &mut spool).map_err(Error::write(&ours))? != length {
                return Err(missing_part_error(&theirs));
            }
        }
        Ok(())
    }

    /// Puts the frames so far on the disk, and writes what is needed to go on from them.
    pub(in super::super) fn pause(&self, to: &mut Writer) -> io::Result<()> {
        let mut lengths = Vec::new();
        for path in self.spools_in(&self.folder) {
            let spool = OpenOptions::new().append(true).open(path)?;
            sync(&spool)?;
            lengths.push(spool.metadata()?.len());
        }
        to.list(&lengths);
        Ok(())
    }

    /// Writes the metadata of a file of so many `frames`, and opens the prim that holds all the others.
    fn write_head(&self, file: &mut dyn Write, plan: &Plan, frames: u64) -> io::Result<()> {
        let rate = plan.rate.as_f64();
        writeln!(file, "#usda 1.0\n(")?;
        writeln!(
            file,
            "    doc = \"Made by throng. Points are in the scene's coordinates, which /throng turns upright.\""
        )?;
        writeln!(file, "    defaultPrim = \"throng\"\n    upAxis = \"Y\"")?;
        writeln!(file, "    metersPerUnit = {}", if self.is_3d { 1.0 } else { METRES_IN_2D })?;
        writeln!(
            file,
            "    startTimeCode = {}\n    endTimeCode = {}",
            plan.frames.start,
            plan.frames.start + frames - 1
        )?;
        writeln!(file, "    timeCodesPerSecond = {rate}\n    framesPerSecond = {rate}\n)\n")?;
        // Half a turn about x makes y point up, and the world's floor is then put at a height of 0.
        let upright = format!("((1,0,0,0),(0,-1,0,0),(0,0,-1,0),(0,{},0,1))", self.height);
        writeln!(file, "def Xform \"throng\"\n{{\n    matrix4d xformOp:transform = {upright}")?;
        writeln!(file, "    uniform token[] xformOpOrder = [\"xformOp:transform\"]")
    }

    /// Joins the spools of so many `frames`, and returns where the whole file is.
    pub(in super::super) fn finish(self, plan: &Plan, frames: u64) -> io::Result<PathBuf> {
        let path = self.folder.join("whole.part");
        let file = &mut BufWriter::new(File::create(&path)?);
        let mut spools = self.spools_in(&self.folder);
        let mut copy_samples = |file: &mut BufWriter<File>, attribute: &str| {
            writeln!(file, "        {attribute}.timeSamples = {{")?;
            io::copy(&mut File::open(spools.next().expect("each attribute has a spool"))?, file)?;
            writeln!(file, "        }}")
        };
        self.write_head(file, plan, frames)?;
        for prim in &self.prims {
            writeln!(file, "\n    def Points \"{prim}\"\n    {{")?;
            for (attribute, _) in ARRAYS {
                if attribute.contains("primvars:") || attribute.ends_with("widths") {
                    writeln!(file, "        {attribute} (interpolation = \"vertex\")")?;
                }
                copy_samples(file, attribute)?;
            }
            copy_samples(file, EXTENT)?;
            writeln!(file, "    }}")?;
        }
        if self.is_3d {
            let [width, height] = plan.size.map(f64::from);
            writeln!(file, "\n    def Camera \"{CAMERA_NAME}\"\n    {{")?;
            writeln!(file, "        float horizontalAperture = {FILM_WIDTH}")?;
            writeln!(file, "        float verticalAperture = {}", FILM_WIDTH * height / width)?;
            writeln!(file, "        float2 clippingRange = (0.1, 1000000)")?;
            writeln!(file, "        uniform token[] xformOpOrder = [\"xformOp:transform\"]")?;
            for attribute in CAMERA_ATTRIBUTES {
                copy_samples(file, attribute)?;
            }
            writeln!(file, "    }}")?;
        }
        writeln!(file, "}}")?;
        file.flush()?;
        Ok(path)
    }
}
