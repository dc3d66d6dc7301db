// A tuned float flock in CUDA, on the workload of `throng bench flock`: a torus, a mean of 20 neighbours, three rules.
//
//   cuda-flock [AGENTS] [SETTLE]   checks a tick against brute force, then times ticks from 0 and from SETTLE (300)
//   cuda-flock --check-on-host     checks the search and the step with no GPU
//
// A tick is a counting sort and a step, replayed as one graph: CUB scans the cells' counts, a scatter moves the agents
// into cell order, and the step reads three contiguous strips of cells and counts each agent into its next cell. Cells
// are a radius tall and a quarter of one wide, as throng's are, so both test the same number of candidates.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_scan.cuh>
#include <numbers>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

// Lengths are in perception radii: throng's workload has a radius of 16 points.
constexpr float MAX_SPEED = 220.0f / 16.0f;
constexpr float MAX_FORCE = 800.0f / 16.0f;
constexpr float SEPARATION = 1.5f;
constexpr float ALIGNMENT = 1.5f;
constexpr float COHESION = 0.8f;
constexpr float DT = 1.0f / 60.0f;
// Columns of cells in a radius.
constexpr int SPLIT = 4;
constexpr int BLOCK = 256;
constexpr int SAMPLES = 7;
constexpr int TICKS_A_SAMPLE = 5;

// x, y, vx, vy.
using Agent = float4;

struct Torus {
    // Rows of cells, which is also the side in radii.
    int rows;

    __host__ __device__ int columns() const { return rows * SPLIT; }
    __host__ __device__ int cells() const { return rows * columns(); }
    __host__ __device__ int row_of(const Agent& agent) const { return min(static_cast<int>(agent.y), rows - 1); }
    __host__ __device__ int column_of(const Agent& agent) const {
        return min(static_cast<int>(agent.x * SPLIT), columns() - 1);
    }
    __host__ __device__ int cell_of(const Agent& agent) const { return row_of(agent) * columns() + column_of(agent); }
};

struct Sums {
    float2 push{};
    float2 velocity{};
    float2 offset{};

    // Adds `other` if it is in sight. An agent sees itself too, and takes that back out afterwards.
    __host__ __device__ void see(float dx, float dy, const Agent& other) {
        const float distance2 = dx * dx + dy * dy;
        if (distance2 < 1.0f) {
            const float room = fmaxf(1.0f - 4.0f * distance2, 0.0f);
            push.x -= dx * room * room;
            push.y -= dy * room * room;
            velocity.x += other.z;
            velocity.y += other.w;
            offset.x += dx;
            offset.y += dy;
        }
    }
};

__host__ __device__ float inverse_length(float x, float y) { return 1.0f / sqrtf(x * x + y * y); }

// Adds Reynolds' steering, desired velocity less present velocity, to `force`.
__host__ __device__ void aim(float2& force, float weight, float2 toward, const Agent& me) {
    if (toward.x * toward.x + toward.y * toward.y > 1e-9f) {
        const float scale = MAX_SPEED * inverse_length(toward.x, toward.y);
        force.x += weight * (toward.x * scale - me.z);
        force.y += weight * (toward.y * scale - me.w);
    }
}

__host__ __device__ float wrapped(float value, float side) {
    return value < 0.0f ? value + side : value >= side ? value - side : value;
}

__host__ __device__ Agent moved(const Agent& me, const Sums& sums, Torus torus) {
    float2 force{};
    aim(force, SEPARATION, sums.push, me);
    aim(force, ALIGNMENT, make_float2(sums.velocity.x - me.z, sums.velocity.y - me.w), me);
    aim(force, COHESION, sums.offset, me);
    const float change = DT * fminf(1.0f, MAX_FORCE * inverse_length(force.x, force.y));
    float vx = me.z + force.x * change;
    float vy = me.w + force.y * change;
    const float cap = fminf(1.0f, MAX_SPEED * inverse_length(vx, vy));
    vx *= cap;
    vy *= cap;
    const auto side = static_cast<float>(torus.rows);
    return make_float4(wrapped(me.x + vx * DT, side), wrapped(me.y + vy * DT, side), vx, vy);
}

__host__ __device__ void see_span(const Agent* __restrict__ sorted, int first, int end, float x, float y, Sums& sums) {
    for (int slot = first; slot < end; ++slot) {
        const Agent other = sorted[slot];
        sums.see(other.x - x, other.y - y, other);
    }
}

__host__ __device__ Agent stepped(const Agent& me, const Agent* __restrict__ sorted, const int* __restrict__ starts,
                                  Torus torus) {
    const int columns = torus.columns();
    const int left = torus.column_of(me) - SPLIT;
    const int right = left + 2 * SPLIT + 1;
    const auto side = static_cast<float>(torus.rows);
    Sums sums;
    for (int step = -1; step <= 1; ++step) {
        const int row = torus.row_of(me) + step;
        const int lap = (row >= torus.rows) - (row < 0);
        const int* strip = starts + (row - lap * torus.rows) * columns;
        const float y = me.y - static_cast<float>(lap) * side;
        see_span(sorted, strip[max(left, 0)], strip[min(right, columns)], me.x, y, sums);
        if (left < 0) {
            see_span(sorted, strip[columns + left], strip[columns], me.x + side, y, sums);
        } else if (right > columns) {
            see_span(sorted, strip[0], strip[right - columns], me.x - side, y, sums);
        }
    }
    return moved(me, sums, torus);
}

__global__ void count(const Agent* __restrict__ agents, int* __restrict__ ranks, int* counts, int total, Torus torus) {
    const int index = static_cast<int>(blockIdx.x * BLOCK + threadIdx.x);
    if (index < total) {
        ranks[index] = atomicAdd(&counts[torus.cell_of(agents[index])], 1);
    }
}

__global__ void scatter(const Agent* __restrict__ agents, const int* __restrict__ ranks, const int* __restrict__ starts,
                        Agent* __restrict__ sorted, int total, Torus torus) {
    const int index = static_cast<int>(blockIdx.x * BLOCK + threadIdx.x);
    if (index < total) {
        const Agent agent = agents[index];
        sorted[starts[torus.cell_of(agent)] + ranks[index]] = agent;
    }
}

__global__ void __launch_bounds__(BLOCK)
    step(const Agent* __restrict__ sorted, const int* __restrict__ starts, Agent* __restrict__ agents,
         int* __restrict__ ranks, int* counts, int total, Torus torus) {
    const int index = static_cast<int>(blockIdx.x * BLOCK + threadIdx.x);
    if (index < total) {
        const Agent next = stepped(sorted[index], sorted, starts, torus);
        agents[index] = next;
        ranks[index] = atomicAdd(&counts[torus.cell_of(next)], 1);
    }
}

void require(cudaError_t status) {
    if (status != cudaSuccess) {
        std::fprintf(stderr, "error: %s\n", cudaGetErrorString(status));
        std::exit(1);
    }
}

template <typename T> T* zeros_on_device(size_t length) {
    T* array = nullptr;
    require(cudaMalloc(&array, length * sizeof(T)));
    require(cudaMemset(array, 0, length * sizeof(T)));
    return array;
}

std::vector<Agent> read_back(const Agent* array, size_t length) {
    std::vector<Agent> agents(length);
    require(cudaMemcpy(agents.data(), array, length * sizeof(Agent), cudaMemcpyDeviceToHost));
    return agents;
}

Torus torus_for(int total) { return {std::max(3, static_cast<int>(std::lround(std::sqrt(total * std::numbers::pi / 20))))}; }

std::vector<Agent> spawn(int total, Torus torus) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> place(0.0f, static_cast<float>(torus.rows));
    std::uniform_real_distribution<float> turn(0.0f, 2.0f * std::numbers::pi_v<float>);
    std::vector<Agent> agents(static_cast<size_t>(total));
    for (Agent& agent : agents) {
        const float heading = turn(random);
        agent = make_float4(place(random), place(random), MAX_SPEED * std::cos(heading), MAX_SPEED * std::sin(heading));
    }
    return agents;
}

// Whether `after` is what brute force makes of `before`, on a sample. Rounding can put a neighbour on either side of
// the rim of sight, so a few may differ.
bool agrees_with_brute_force(const std::vector<Agent>& before, const std::vector<Agent>& after, Torus torus,
                             size_t samples) {
    const auto side = static_cast<float>(torus.rows);
    const auto shortest = [side](float offset) { return offset - side * std::round(offset / side); };
    size_t wrong = 0;
    for (size_t sample = 0; sample < samples; ++sample) {
        const size_t index = sample * before.size() / samples;
        const Agent& me = before[index];
        Sums sums;
        for (const Agent& other : before) {
            sums.see(shortest(other.x - me.x), shortest(other.y - me.y), other);
        }
        const Agent expected = moved(me, sums, torus);
        wrong += std::hypot(expected.z - after[index].z, expected.w - after[index].w) > 0.01f * MAX_FORCE * DT;
    }
    std::printf("%zu of %zu steps differ from brute force\n", wrong, samples);
    return 50 * wrong <= samples;
}

int check_on_host() {
    constexpr int TOTAL = 4000;
    const Torus torus = torus_for(TOTAL);
    std::vector<Agent> sorted = spawn(TOTAL, torus);
    std::ranges::sort(sorted, {}, [torus](const Agent& agent) { return torus.cell_of(agent); });
    std::vector<int> starts(static_cast<size_t>(torus.cells()) + 1);
    for (const Agent& agent : sorted) {
        ++starts[static_cast<size_t>(torus.cell_of(agent))];
    }
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
    std::vector<Agent> after;
    for (const Agent& agent : sorted) {
        after.push_back(stepped(agent, sorted.data(), starts.data(), torus));
    }
    return agrees_with_brute_force(sorted, after, torus, TOTAL) ? 0 : 1;
}

class Flock {
  public:
    explicit Flock(int total) : total_(total), torus_(torus_for(total)) {
        const auto length = static_cast<size_t>(total);
        // The word after the last cell gets the total.
        const int words = torus_.cells() + 1;
        agents_ = zeros_on_device<Agent>(length);
        sorted_ = zeros_on_device<Agent>(length);
        int* ranks = zeros_on_device<int>(length);
        int* counts = zeros_on_device<int>(static_cast<size_t>(words));
        int* starts = zeros_on_device<int>(static_cast<size_t>(words));
        size_t scratch_bytes = 0;
        require(cub::DeviceScan::ExclusiveSum(nullptr, scratch_bytes, counts, starts, words));
        char* scratch = zeros_on_device<char>(scratch_bytes);
        require(cudaMemcpy(agents_, spawn(total, torus_).data(), length * sizeof(Agent), cudaMemcpyHostToDevice));
        const auto blocks = static_cast<unsigned>((total + BLOCK - 1) / BLOCK);
        count<<<blocks, BLOCK>>>(agents_, ranks, counts, total, torus_);
        require(cudaDeviceSynchronize());

        cudaGraph_t graph = nullptr;
        require(cudaStreamCreate(&stream_));
        require(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
        require(cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, counts, starts, words, stream_));
        require(cudaMemsetAsync(counts, 0, static_cast<size_t>(words) * sizeof(int), stream_));
        scatter<<<blocks, BLOCK, 0, stream_>>>(agents_, ranks, starts, sorted_, total, torus_);
        step<<<blocks, BLOCK, 0, stream_>>>(sorted_, starts, agents_, ranks, counts, total, torus_);
        require(cudaStreamEndCapture(stream_, &graph));
        require(cudaGraphInstantiate(&tick_, graph));
    }

    int ticks() const { return ticks_; }

    void run(int ticks) {
        for (int tick = 0; tick < ticks; ++tick, ++ticks_) {
            require(cudaGraphLaunch(tick_, stream_));
        }
    }

    bool next_tick_is_right() {
        run(1);
        require(cudaStreamSynchronize(stream_));
        const auto length = static_cast<size_t>(total_);
        return agrees_with_brute_force(read_back(sorted_, length), read_back(agents_, length), torus_, 100);
    }

    // The median, as `throng bench` takes it.
    float ms_a_tick() {
        cudaEvent_t start = nullptr;
        cudaEvent_t end = nullptr;
        require(cudaEventCreate(&start));
        require(cudaEventCreate(&end));
        std::vector<float> times(SAMPLES);
        for (float& time : times) {
            require(cudaEventRecord(start, stream_));
            run(TICKS_A_SAMPLE);
            require(cudaEventRecord(end, stream_));
            require(cudaEventSynchronize(end));
            require(cudaEventElapsedTime(&time, start, end));
        }
        std::ranges::sort(times);
        return times[SAMPLES / 2] / TICKS_A_SAMPLE;
    }

  private:
    int total_;
    Torus torus_;
    Agent* agents_ = nullptr;
    Agent* sorted_ = nullptr;
    cudaStream_t stream_ = nullptr;
    cudaGraphExec_t tick_ = nullptr;
    int ticks_ = 0;
};

}  // namespace

int main(int count, char** arguments) {
    if (count > 1 && std::string(arguments[1]) == "--check-on-host") {
        return check_on_host();
    }
    const int total = count > 1 ? std::atoi(arguments[1]) : 1'000'000;
    const int settle = count > 2 ? std::atoi(arguments[2]) : 300;
    if (total < 1000 || total > 400'000'000) {
        std::fprintf(stderr, "error: AGENTS must be a whole number from 1000 to 400000000\n");
        return 2;
    }
    Flock flock(total);
    if (!flock.next_tick_is_right()) {
        return 1;
    }
    for (const int tick : {0, settle}) {
        flock.run(tick - flock.ticks());
        std::printf("CUDA, %d agents from tick %d: %.3f ms a tick\n", total, tick, flock.ms_a_tick());
    }
    return 0;
}
