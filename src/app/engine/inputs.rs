//! Turning what the equipment has received into commands. In the past it is all dropped, since a command there would
//! discard the rest of the take.

use super::Engine;
use crate::app::equipment::{Message, SAMPLE_RATE, commands_of};
use crate::scene::MidiMessage;
use crate::{Command, Result, Value};

const BINDINGS: &str = "midi.bindings";

impl Engine {
    /// Applies the OSC and MIDI messages that have come. One that is refused stops nothing.
    pub(super) fn take_messages(&mut self) {
        let equipment = self.equipment.clone();
        for message in equipment.take_messages() {
            if self.run.is_in_the_past() || self.seek_target.is_some() {
                continue;
            }
            self.needs_publish = true;
            match message {
                Message::Osc(message) => {
                    let applied = commands_of(&message, &self.run.world).and_then(|commands| self.apply_all(commands));
                    if let (Err(error), Some(osc)) = (applied, &equipment.osc) {
                        osc.ignore(&message, &error);
                    }
                }
                Message::Midi(message) => {
                    if let Err(error) = self.take_midi(&message) {
                        self.shared.warn(format!("MIDI: {error}"));
                    }
                }
            }
        }
    }

    fn apply_all(&mut self, commands: Vec<Command>) -> Result<()> {
        commands.into_iter().try_for_each(|command| self.run.apply(command))
    }

    /// Has the next controller or note bound to the parameter at `path`, over `range`.
    pub(super) fn learn(&mut self, path: String, range: [f64; 2]) {
        if self.equipment.has_midi {
            self.shared.notify(format!("Move a controller or play a note for {path}"));
            self.learning = Some((path, range));
        } else {
            self.shared.notify("There is no MIDI to learn from; start with --midi");
        }
    }

    fn take_midi(&mut self, bytes: &[u8]) -> Result<()> {
        let Some(message) = MidiMessage::read(bytes) else { return Ok(()) };
        let is_release = message.key == "note" && message.value == 0;
        if let Some((path, range)) = self.learning.take_if(|_| !is_release) {
            let others = self.run.world.scene.midi.bindings.iter().filter(|binding| !binding.answers(message));
            let mut bindings: Vec<Value> = others.map(|binding| binding.written.clone()).collect();
            bindings.push(Value::table([
                (message.key, u32::from(message.number).into()),
                ("channel", u32::from(message.channel).into()),
                ("path", path.as_str().into()),
                ("range", range.into()),
            ]));
            self.edit(BINDINGS.into(), Value::List(bindings))?;
            self.shared.notify(format!("MIDI {} {} now sets {path}", message.key, message.number));
        }
        self.apply_all(self.run.world.midi_commands(bytes))
    }

    /// Gives the world the newest pictures, and the sound since the last tick.
    pub(super) fn take_pictures_and_sound(&mut self) -> Result<()> {
        let samples = self.equipment.sound_in.as_ref().map(|sound| sound.take(self.run.world.tick_rate()));
        if self.run.is_in_the_past() {
            return Ok(());
        }
        for (video, seen) in self.equipment.video_in.iter().zip(&mut self.pictures_seen) {
            // An edit may have taken the mask away.
            let is_live = self.run.world.scene.mask(&video.mask).is_some_and(|mask| mask.settings.live);
            if let Some(pixels) = video.picture_after(seen).filter(|_| is_live) {
                self.run.apply(Command::show(&video.mask, pixels))?;
            }
        }
        match samples {
            Some(samples) if !samples.is_empty() => self.run.change(|world| world.hear(&samples, SAMPLE_RATE)),
            _ => Ok(()),
        }
    }
}
