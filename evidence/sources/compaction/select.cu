// CUB's DeviceSelect::If and a plain copy, timed by CUDA events. peers.py calls these functions;
// each returns CUDA's error code.
#include <cub/device/device_select.cuh>

#define TRY(call) if (cudaError_t error = (call)) return error

struct Keep {
  unsigned threshold;
  __device__ bool operator()(unsigned item) const { return (item >> 8) < threshold; }
};

static unsigned *input, *output, *kept;
static int length;
static void *scratch;
static size_t scratch_bytes;
static cudaEvent_t start, stop;

template <typename Work> static int timed(int repeats, float *milliseconds, Work work) {
  TRY(cudaEventRecord(start));
  for (int i = 0; i < repeats; i++) TRY(work());
  TRY(cudaEventRecord(stop));
  TRY(cudaEventSynchronize(stop));
  return cudaEventElapsedTime(milliseconds, start, stop);
}

extern "C" {

int cub_version() { return CUB_VERSION; }

const char *describe(int error) { return cudaGetErrorString(cudaError_t(error)); }

int device_name(char *name) {
  cudaDeviceProp properties;
  TRY(cudaGetDeviceProperties(&properties, 0));
  strcpy(name, properties.name);
  return cudaSuccess;
}

int upload(const unsigned *items, int count) {
  length = count;
  TRY(cudaMalloc(&input, 4ull * length));
  TRY(cudaMalloc(&output, 4ull * length));
  TRY(cudaMalloc(&kept, 4));
  TRY(cub::DeviceSelect::If(nullptr, scratch_bytes, input, output, kept, length, Keep{}));
  TRY(cudaMalloc(&scratch, scratch_bytes));
  TRY(cudaEventCreate(&start));
  TRY(cudaEventCreate(&stop));
  return cudaMemcpy(input, items, 4ull * length, cudaMemcpyHostToDevice);
}

int time_select(unsigned threshold, int repeats, float *milliseconds) {
  return timed(repeats, milliseconds, [=] {
    Keep keep{threshold};
    return cub::DeviceSelect::If(scratch, scratch_bytes, input, output, kept, length, keep);
  });
}

int time_copy(unsigned words, int repeats, float *milliseconds) {
  return timed(repeats, milliseconds, [=] {
    return cudaMemcpyAsync(output, input, 4ull * words, cudaMemcpyDeviceToDevice);
  });
}

int poison() { return cudaMemset(output, 0xff, 4ull * length); }

int download(unsigned *items, unsigned *count) {
  TRY(cudaMemcpy(count, kept, 4, cudaMemcpyDeviceToHost));
  return cudaMemcpy(items, output, 4ull * length, cudaMemcpyDeviceToHost);
}
}
