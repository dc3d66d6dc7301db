//! The colony game on the world's thread.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use axum::body::Bytes;
use throng::{ChunkTotals, Grid, NestState, Shape, World};
use throng_protocol::{ColonyFacts, ServerMessage};
use tokio::sync::broadcast;

use super::encoder::Encoder;
use super::frame::Frame;
use super::overview::overview_of;
use super::players::{Joining, Players};
use crate::metrics::Metrics;
use crate::simulation::Game;
use crate::store::{Batch, PlayerKey, Reply};

/// The radius of a drop of food, in cells. It covers 13.
const DROP_RADIUS: f64 = 2.1;
/// The food that a drop adds to each of its cells.
const DROP_AMOUNT: u32 = 16;
/// The rows of the ranking that are sent.
const LEADERS: usize = 8;
const OVERVIEW_SECONDS: u64 = 2;
const RANKING_SECONDS: u64 = 5;

/// What a connection asks of the world's thread.
pub(crate) enum Request {
    Join(Joining, Reply),
    Food { player: PlayerKey, id: u32, cell: [u32; 2], reply: Reply },
}

/// A message that is made now and then, with the tick on which it was.
#[derive(Clone)]
pub(super) struct Dated<T> {
    pub tick: u64,
    pub message: T,
}

/// All that the connections are told after one tick.
pub(super) struct News {
    pub frame: Frame,
    /// The latest overview and ranking.
    pub overview: Dated<Bytes>,
    pub ranking: Dated<Bytes>,
    /// Once a second, the score of each player who has a nest.
    pub scores: Option<HashMap<PlayerKey, ServerMessage>>,
}

/// The state of the colony game, other than the world.
pub(crate) struct ColonyGame {
    /// The colony's name in the scene.
    colony: String,
    facts: ColonyFacts,
    players: Players,
    encoder: Encoder,
    /// The cell of each nest that the encoder has, and whether it is abandoned.
    nest_layout: Vec<([u32; 2], bool)>,
    overview: Option<Dated<Bytes>>,
    ranking: Option<Dated<Bytes>>,
    news: broadcast::Sender<Arc<News>>,
    metrics: Arc<Metrics>,
}

impl ColonyGame {
    pub(super) fn new(
        colony: String,
        facts: ColonyFacts,
        players: Players,
        encoder: Encoder,
        news: broadcast::Sender<Arc<News>>,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self { colony, facts, players, encoder, nest_layout: Vec::new(), overview: None, ranking: None, news, metrics }
    }

    fn drop_food(&self, world: &mut World, player: &PlayerKey, id: u32, cell: [u32; 2]) -> Result<ServerMessage> {
        if let Err(reason) = self.players.admit_drop(player) {
            return Ok(ServerMessage::Refused { id, reason: reason.into() });
        }
        let radius = DROP_RADIUS * world.size().x / f64::from(self.facts.cells[0]);
        world.add_food(&self.colony, Shape::disc(self.players.point_of(world, cell), radius), DROP_AMOUNT)?;
        Ok(ServerMessage::Done { id, tick: world.tick() })
    }

    /// Returns a copy of `dated` if it is less than so many `seconds` old at `tick`.
    fn if_fresh<T: Clone>(&self, dated: &Option<Dated<T>>, tick: u64, seconds: u64) -> Option<Dated<T>> {
        dated.clone().filter(|dated| tick < dated.tick + seconds * u64::from(self.facts.tick_rate))
    }

    /// Returns the overview, which is made again if it is due.
    fn overview(&mut self, world: &mut World, nests: &[NestState]) -> Result<Dated<Bytes>> {
        if let Some(overview) = self.if_fresh(&self.overview, world.tick(), OVERVIEW_SECONDS) {
            return Ok(overview);
        }
        let totals = world.chunk_totals(&self.colony)?;
        self.count_for_metrics(&totals, nests);
        let message = overview_of(&totals, nests).to_message().into();
        Ok(self.overview.insert(Dated { tick: world.tick(), message }).clone())
    }

    /// Renews the metrics that are too costly to count on every tick.
    fn count_for_metrics(&self, totals: &Grid<ChunkTotals>, nests: &[NestState]) {
        let on_ground: u64 = totals.cells().iter().map(|chunk| u64::from(chunk.food)).sum();
        let carried = totals.cells().iter().map(|chunk| u64::from(chunk.carried)).sum();
        let delivered = nests.iter().map(|nest| nest.delivered).sum();
        for (place, food) in [("ground", on_ground), ("carried", carried), ("delivered", delivered)] {
            self.metrics.food.get_or_create(&[("place", place)]).set(food as i64);
        }
        self.metrics.watched_chunks.set(self.encoder.followed_chunks() as i64);
    }

    /// Returns the ranking, which is made again if it is due.
    fn ranking(&mut self, tick: u64, nests: &[NestState]) -> Dated<Bytes> {
        if let Some(ranking) = self.if_fresh(&self.ranking, tick, RANKING_SECONDS) {
            return ranking;
        }
        let rows = self.players.ranking(nests);
        let players = rows.len() as u32;
        let leaders = rows.into_iter().take(LEADERS).map(|(_, leader)| leader).collect();
        let message = ServerMessage::Ranking { players, leaders }.to_text().into();
        self.ranking.insert(Dated { tick, message }).clone()
    }

    fn scores(&self, nests: &[NestState]) -> HashMap<PlayerKey, ServerMessage> {
        let rows = self.players.ranking(nests).into_iter().zip(1..);
        rows.map(|((key, leader), rank)| (key, ServerMessage::Score { harvest: leader.harvest, rank })).collect()
    }
}

impl Game for ColonyGame {
    type Request = Request;

    fn ticks_per_turn(&self) -> u32 {
        1
    }

    fn begin_turn(&mut self, world: &mut World, batch: &mut Batch) -> Result<()> {
        self.players.abandon_deserted_nests(world, batch)
    }

    fn handle(&mut self, world: &mut World, request: Request, batch: &mut Batch) -> Result<()> {
        let answer = match request {
            Request::Join(joining, reply) => (reply, self.players.join(world, joining, batch)?),
            Request::Food { player, id, cell, reply } => (reply, self.drop_food(world, &player, id, cell)?),
        };
        batch.replies.push(answer);
        Ok(())
    }

    fn publish(&mut self, world: &mut World, due: u32, batch: &mut Batch) -> Result<()> {
        let tick = world.tick();
        let nests = world.nests(&self.colony)?;
        self.players.release_abandoned_nests(&nests, tick, batch);
        self.metrics.players.set(self.players.connected() as i64);
        self.metrics.nests.set(nests.iter().filter(|nest| !nest.abandoned).count() as i64);

        let layout: Vec<_> = nests.iter().map(|nest| (nest.cell, nest.abandoned)).collect();
        if layout != self.nest_layout || !batch.players.is_empty() {
            self.nest_layout = layout;
            self.encoder.set_nests(nests.iter().map(|nest| (nest, self.players.name_at(nest.slot))));
        }
        let frame = self.encoder.encode(world, due)?;
        self.metrics.snapshots.inc_by(frame.snapshot_count() as u64);
        let news = News {
            frame,
            overview: self.overview(world, &nests)?,
            ranking: self.ranking(tick, &nests),
            scores: tick.is_multiple_of(self.facts.tick_rate.into()).then(|| self.scores(&nests)),
        };
        // This fails only if nobody is connected.
        _ = self.news.send(Arc::new(news));
        Ok(())
    }
}
