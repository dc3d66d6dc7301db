//! A running world. Every call that may take long releases the GIL.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use throng::{Device, Fit, Frame, Pixels, Value, View};

use crate::errors::{Failure, Interrupts, Outcome};
use crate::files::{Checkpoint, Take};
use crate::scene::Scene;
use crate::value::{from_python, to_python};
use crate::{arrays, export};

/// A world, with the view that keeps its trails if it has one.
pub struct Session {
    pub world: throng::World,
    view: Option<View>,
    fit: Fit,
}

impl Session {
    /// Runs any preroll and then so many `ticks`, unless Ctrl-C comes first.
    fn step(&mut self, ticks: u64) -> Outcome {
        let mut interrupts = Interrupts::new();
        match &mut self.view {
            Some(view) => view.step_with(&mut self.world, ticks, || interrupts.check())?,
            None => self.world.step_with(ticks, || interrupts.check())?,
        };
        interrupts.finish()
    }

    /// Draws the world. The frame has trails only if it is of the size of the view that keeps them.
    pub fn frame(&mut self, size: [u32; 2]) -> Outcome<Frame> {
        Ok(match self.view.as_mut().filter(|view| view.size() == size) {
            Some(view) => view.frame(&mut self.world)?,
            None => View::new(&mut self.world, size, self.fit)?.frame(&mut self.world)?,
        })
    }

    /// Starts the trails again, as must be done after anything else has stepped the world.
    pub fn forget_trails(&mut self) -> Outcome {
        if let Some(size) = self.view.take().map(|view| view.size()) {
            self.view = Some(View::new(&mut self.world, size, self.fit)?);
        }
        Ok(())
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyclass(module = "throng._throng", frozen)]
pub struct World {
    session: Mutex<Session>,
    /// The thread that is in a call on the session, if any is.
    holder: Mutex<Option<ThreadId>>,
}

impl World {
    /// Does `work` on the session with the GIL released. Other threads wait their turn.
    pub fn with<T: Send>(&self, py: Python<'_>, work: impl FnOnce(&mut Session) -> Outcome<T> + Send) -> Outcome<T> {
        let caller = thread::current().id();
        if *locked(&self.holder) == Some(caller) {
            return Err(Failure::input("a world cannot be used from its own progress callback, or a signal's handler"));
        }
        py.detach(|| {
            let mut session = locked(&self.session);
            *locked(&self.holder) = Some(caller);
            let outcome = work(&mut session);
            *locked(&self.holder) = None;
            outcome
        })
    }

    /// Does the same, once any preroll has run.
    pub fn with_preroll<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Session) -> Outcome<T> + Send,
    ) -> Outcome<T> {
        self.with(py, |session| session.step(0).and_then(|()| work(session)))
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python<'_>, scene: Scene, device: &str, trails: Option<[u32; 2]>, fit: &str) -> Outcome<Self> {
        let fit = fit.parse()?;
        py.detach(|| {
            let mut world = throng::World::on(&scene.0, Device::named_for(device, &scene.0)?)?;
            let view = trails.map(|size| View::new(&mut world, size, fit)).transpose()?;
            Ok(Self { session: Mutex::new(Session { world, view, fit }), holder: Mutex::new(None) })
        })
    }

    /// Returns what never changes about the world.
    fn facts<'py>(&self, py: Python<'py>) -> Outcome<Bound<'py, PyAny>> {
        let texts = |texts: Vec<String>| Value::List(texts.into_iter().map(Value::Text).collect());
        let facts = self.with(py, |Session { world, .. }| {
            let size = world.size().to_array().into_iter().chain(world.depth());
            Ok([
                ("device", Value::Text(world.device().name())),
                ("tick_rate", world.tick_rate().into()),
                ("size", Value::List(size.map(Value::Float).collect())),
                ("picture_shape", world.picture_shape().to_array().into()),
                ("flocks", texts(world.flock_names())),
                ("paths", texts(world.paths().into_iter().map(|(path, _)| path).collect())),
                ("warnings", texts(world.warnings())),
            ])
        })?;
        Ok(to_python(py, &Value::Table(facts.map(|(key, value)| (key.into(), value)).into()))?)
    }

    fn tick(&self, py: Python<'_>) -> Outcome<u64> {
        self.with(py, |session| Ok(session.world.tick()))
    }

    fn step(&self, py: Python<'_>, ticks: u64) -> Outcome {
        self.with(py, |session| session.step(ticks))
    }

    fn digest(&self, py: Python<'_>) -> Outcome<String> {
        self.with_preroll(py, |session| Ok(session.world.digest()?.to_string()))
    }

    fn stats(&self, py: Python<'_>) -> Outcome<BTreeMap<&'static str, u64>> {
        let stats = self.with_preroll(py, |session| Ok(session.world.stats()?))?;
        Ok(stats.figures().into_iter().collect())
    }

    fn get<'py>(&self, py: Python<'py>, path: &str) -> Outcome<Bound<'py, PyAny>> {
        Ok(to_python(py, &self.with(py, |session| Ok(session.world.get(path)?))?)?)
    }

    fn set(&self, py: Python<'_>, path: &str, value: &Bound<'_, PyAny>) -> Outcome {
        let value = from_python(value)?;
        self.with_preroll(py, |session| Ok(session.world.set(path, value)?))
    }

    /// Applies the commands of one event, which is a dict without its time.
    fn apply(&self, py: Python<'_>, event: &Bound<'_, PyAny>) -> Outcome {
        let commands = throng::Command::read(&from_python(event)?)?;
        self.with_preroll(py, |session| {
            commands.into_iter().try_for_each(|command| Ok(session.world.apply(command)?))
        })
    }

    fn show(&self, py: Python<'_>, mask: &str, size: [u32; 2], bytes: &[u8]) -> Outcome {
        self.with_preroll(py, |session| Ok(session.world.show(mask, Pixels::new(size, bytes)?)?))
    }

    fn hear(&self, py: Python<'_>, samples: PyReadonlyArray1<'_, f32>, rate: u32) -> Outcome {
        let samples = samples.as_array().to_vec();
        self.with_preroll(py, |session| Ok(session.world.hear(&samples, rate)?))
    }

    fn stop_recording(&self, py: Python<'_>) -> Outcome {
        self.with(py, |Session { world, .. }| {
            world.set_recording(false);
            world.take_commands();
            Ok(())
        })
    }

    fn checkpoint(&self, py: Python<'_>) -> Outcome<Checkpoint> {
        self.with_preroll(py, |Session { world, view, .. }| match view {
            Some(view) => Ok(Checkpoint(view.checkpoint(world)?)),
            None => Ok(Checkpoint(world.checkpoint()?)),
        })
    }

    fn restore(&self, py: Python<'_>, checkpoint: &Checkpoint) -> Outcome {
        self.with(py, |Session { world, view, .. }| match view {
            Some(view) => Ok(view.restore(world, &checkpoint.0)?),
            None => Ok(world.restore(&checkpoint.0)?),
        })
    }

    fn take(&self, py: Python<'_>) -> Outcome<Take> {
        self.with(py, |Session { world, .. }| {
            Ok(Take(world.begin_take().with_commands(world.recorded().to_vec(), world.tick())))
        })
    }

    /// Plays a take, and returns any doubts about it.
    fn play(&self, py: Python<'_>, take: &Take) -> Outcome<Vec<String>> {
        self.with(py, |Session { world, .. }| {
            let doubts = world.doubts(&take.0);
            world.play(take.0.clone())?;
            Ok(doubts)
        })
    }

    fn count(&self, py: Python<'_>, flock: &str) -> Outcome<u32> {
        self.with_preroll(py, |session| Ok(session.world.count(flock)?))
    }

    fn agents<'py>(&self, py: Python<'py>, flock: &str) -> Outcome<arrays::Agents<'py>> {
        arrays::agents(self, py, flock)
    }

    fn set_agents(
        &self,
        py: Python<'_>,
        flock: &str,
        ids: PyReadonlyArray1<'_, u32>,
        rows: PyReadonlyArray2<'_, f64>,
    ) -> Outcome {
        let agents = arrays::agents_of(&ids, &rows)?;
        self.with_preroll(py, |session| Ok(session.world.set_agents(flock, &agents)?))
    }

    fn grid<'py>(&self, py: Python<'py>, kind: &str, name: &str) -> Outcome<Bound<'py, PyAny>> {
        arrays::grid(self, py, kind, name)
    }

    fn set_terrain(&self, py: Python<'_>, cells: PyReadonlyArray2<'_, u8>) -> Outcome {
        let cells = cells.as_array().to_owned();
        self.with_preroll(py, |session| arrays::set_terrain(&mut session.world, &cells))
    }

    fn colony<'py>(&self, py: Python<'py>, kind: &str, name: &str) -> Outcome<Bound<'py, PyAny>> {
        arrays::colony(self, py, kind, name)
    }

    fn frame<'py>(&self, py: Python<'py>, size: [u32; 2]) -> Outcome<Bound<'py, PyAny>> {
        let rgba = self.with_preroll(py, |session| session.frame(size))?.into_rgba();
        arrays::shaped(py, rgba, &[size[1] as usize, size[0] as usize, 4])
    }

    /// Runs an export. Returns how many frames it wrote, their size, and its warnings.
    fn export(
        &self,
        py: Python<'_>,
        options: export::Options<'_>,
        progress: Option<Py<PyAny>>,
    ) -> Outcome<(u64, [u32; 2], Vec<String>)> {
        let export = options.into_export()?;
        let exported = self.with(py, |session| export::run(&export, session, progress.as_ref()))?;
        Ok((exported.frames, exported.size, exported.warnings))
    }
}
