// Allocation, copies and symbols, for core.cu.
#pragma once

__device__ int counter = 7;
__constant__ int weights[4] = {1, 2, 3, 4};
__managed__ int shared_total = 5;

__global__ void weigh(int* values) {
  values[threadIdx.x] = weights[threadIdx.x] * counter;
}

__global__ void add_to_total(int amount) {
  atomicAdd(&shared_total, amount);
}

struct Link {
  Link* next;
  int value;
};

__global__ void sum_links(const Link* link, int* sum) {
  for (; link != nullptr; link = link->next) {
    *sum += link->value;
  }
}

CASE(copies) {
  // More than the window between the two processes holds.
  const int count = 700000;
  std::vector<int> host(count), back(count);
  std::iota(host.begin(), host.end(), 0);
  int *first, *second;
  OK(cudaMalloc(&first, count * sizeof(int)));
  OK(cudaMalloc(&second, count * sizeof(int)));
  EQUAL((size_t)first % 256, 0);
  OK(cudaMemcpy(first, host.data(), count * sizeof(int), cudaMemcpyHostToDevice));
  OK(cudaMemcpy(second, first, count * sizeof(int), cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(back.data(), second, count * sizeof(int), cudaMemcpyDefault));
  CHECK(back == host);
  OK(cudaMemset(second + 1, 0x101, sizeof(int)));
  OK(cudaMemcpyPeer(first, 0, second + 1, 0, 2 * sizeof(int)));
  EQUAL(value_at(first), 0x01010101);
  EQUAL(value_at(first + 1), 2);
  OK(cudaMemcpy(&back[0], &host[9], sizeof(int), cudaMemcpyHostToHost));
  EQUAL(back[0], 9);
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  OK(cudaFree(first));
  OK(cudaFree(second));
  OK(cudaFree(nullptr));
  OK(cudaMalloc(&first, 0));
  CHECK(first == nullptr);
}

CASE(bad_copies) {
  int host[8] = {};
  int* device;
  OK(cudaMalloc(&device, 4 << 20));
  FAILS(cudaMemcpy(device + (1 << 20) - 4, host, sizeof host, cudaMemcpyHostToDevice),
        cudaErrorInvalidValue);
  FAILS(cudaMemcpy(host, device, sizeof host, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(device, host, sizeof host, cudaMemcpyDeviceToHost), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(device, host, sizeof host, (cudaMemcpyKind)7), cudaErrorInvalidMemcpyDirection);
  FAILS(cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMemcpy2D(device, 4, host, 16, 16, 2, cudaMemcpyHostToDevice),
        cudaErrorInvalidPitchValue);
  FAILS(cudaMemset(host, 0, sizeof host), cudaErrorInvalidValue);
  FAILS(cudaMemset(device, 0, 5 << 20), cudaErrorInvalidValue);
  FAILS(cudaFree(host), cudaErrorInvalidValue);
  FAILS(cudaFree(device + 1), cudaErrorInvalidValue);
  FAILS(cudaFreeHost(device), cudaErrorInvalidValue);
  OK(cudaFree(device));
  FAILS(cudaFree(device), cudaErrorInvalidValue);
  FAILS(cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice), cudaErrorInvalidValue);
  FAILS(cudaMalloc(&device, (size_t)1 << 50), cudaErrorMemoryAllocation);
  FAILS(cudaMalloc((void**)nullptr, 4), cudaErrorInvalidValue);
}

CASE(pitched) {
  int host[2][3][5], back[2][3][5] = {};
  std::iota(&host[0][0][0], &host[0][0][0] + 30, 0);
  int* plane;
  size_t pitch;
  OK(cudaMallocPitch(&plane, &pitch, sizeof host[0][0], 3));
  EQUAL(pitch, 512);
  OK(cudaMemcpy2D(plane, pitch, host, 20, 20, 3, cudaMemcpyHostToDevice));
  OK(cudaMemset2D(plane, pitch, 0, 4, 3));
  EQUAL(value_at(plane + 2 * 128), 0);
  EQUAL(value_at(plane + 2 * 128 + 1), 11);

  cudaPitchedPtr volume;
  OK(cudaMalloc3D(&volume, make_cudaExtent(20, 3, 2)));
  OK(cudaMemset3D(volume, 0xff, make_cudaExtent(20, 3, 2)));
  cudaMemcpy3DParms in = {};
  in.srcPtr = make_cudaPitchedPtr(host, 20, 5, 3);
  in.srcPos = make_cudaPos(4, 1, 0);
  in.dstPtr = volume;
  in.extent = make_cudaExtent(8, 2, 2);
  in.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&in));
  cudaMemcpy3DParms out = {};
  out.srcPtr = volume;
  out.dstPtr = make_cudaPitchedPtr(back, 20, 5, 3);
  out.extent = make_cudaExtent(20, 3, 2);
  out.kind = cudaMemcpyDeviceToHost;
  OK(cudaMemcpy3D(&out));
  EQUAL(back[0][0][0], 6);
  EQUAL(back[1][1][1], 27);
  EQUAL(back[1][1][2], -1);
  OK(cudaFree(plane));
  OK(cudaFree(volume.ptr));
}

CASE(pinned) {
  int *host, *alias;
  OK(cudaHostAlloc(&host, 32 * sizeof(int), cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&alias, host, 0));
  CHECK(alias == host);
  host[31] = 4;
  add<<<1, 32>>>(alias, 3);
  OK(cudaDeviceSynchronize());
  EQUAL(host[31], 7);
  EQUAL(type_of(host + 1), cudaMemoryTypeHost);
  FAILS(cudaFree(host), cudaErrorInvalidValue);
  OK(cudaFreeHost(host));

  std::vector<int> own(5000, 1);
  EQUAL(type_of(own.data()), cudaMemoryTypeUnregistered);
  FAILS(cudaHostGetDevicePointer(&alias, own.data(), 0), cudaErrorInvalidValue);
  OK(cudaHostRegister(own.data(), own.size() * sizeof(int), cudaHostRegisterMapped));
  FAILS(cudaHostRegister(&own[2000], 4, 0), cudaErrorHostMemoryAlreadyRegistered);
  OK(cudaHostGetDevicePointer(&alias, &own[100], 0));
  add<<<1, 32>>>(alias, 3);
  OK(cudaDeviceSynchronize());
  own[100] += 10;
  add<<<1, 32>>>(&own[100], 100);
  OK(cudaDeviceSynchronize());
  EQUAL(own[99], 1);
  EQUAL(own[100], 114);
  EQUAL(own[131], 104);
  OK(cudaHostUnregister(own.data()));
  FAILS(cudaHostUnregister(own.data()), cudaErrorHostMemoryNotRegistered);
}

CASE(managed) {
  Link* list = nullptr;
  for (int value = 1; value <= 4; ++value) {
    Link* link;
    OK(cudaMallocManaged(&link, sizeof(Link)));
    *link = {list, value};
    list = link;
  }
  int* sum;
  OK(cudaMallocManaged(&sum, sizeof(int)));
  *sum = 0;
  const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
  OK(cudaMemAdvise(sum, sizeof(int), cudaMemAdviseSetPreferredLocation, gpu));
  OK(cudaMemPrefetchAsync(sum, sizeof(int), gpu, 0));
  sum_links<<<1, 1>>>(list, sum);
  OK(cudaDeviceSynchronize());
  EQUAL(*sum, 10);
  EQUAL(type_of(sum), cudaMemoryTypeManaged);
  int location = -5;
  OK(cudaMemRangeGetAttribute(&location, 4, cudaMemRangeAttributePreferredLocation, sum, 4));
  EQUAL(location, 0);
  OK(cudaFree(sum));

  EQUAL(shared_total, 5);
  shared_total += 1;
  add_to_total<<<1, 4>>>(10);
  add<<<1, 1>>>(&shared_total, 100);
  OK(cudaDeviceSynchronize());
  EQUAL(shared_total, 146);
}

CASE(symbols) {
  int values[4] = {};
  OK(cudaMemcpyFromSymbol(values, weights, sizeof values));
  EQUAL(values[3], 4);
  const int ten = 10;
  OK(cudaMemcpyToSymbol(weights, &ten, sizeof ten, 2 * sizeof(int)));
  int *count, *weight, *products;
  OK(cudaGetSymbolAddress((void**)&count, counter));
  OK(cudaGetSymbolAddress((void**)&weight, weights));
  OK(cudaMemcpy(weight + 1, &ten, sizeof ten, cudaMemcpyHostToDevice));
  add<<<1, 1>>>(count, 1);
  OK(cudaMalloc(&products, sizeof values));
  weigh<<<1, 4>>>(products);
  OK(cudaMemcpy(values, products, sizeof values, cudaMemcpyDeviceToHost));
  CHECK(values[0] == 8 && values[1] == 80 && values[2] == 80 && values[3] == 32);
  size_t size = 0;
  OK(cudaGetSymbolSize(&size, weights));
  EQUAL(size, sizeof values);
  EQUAL(type_of(count), cudaMemoryTypeDevice);
  FAILS(cudaMemcpyToSymbol(weights, values, sizeof values, 4), cudaErrorInvalidValue);
  FAILS(cudaMemcpyToSymbol(ten, values, 4), cudaErrorInvalidSymbol);
  FAILS(cudaMemcpyToSymbol(counter, values, 4, 0, cudaMemcpyDeviceToHost),
        cudaErrorInvalidMemcpyDirection);
  OK(cudaFree(products));
}

CASE(pools) {
  cudaStream_t stream;
  cudaMemPool_t pool;
  OK(cudaStreamCreate(&stream));
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  unsigned long long bytes = ~0ULL;
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &bytes));
  int* values;
  OK(cudaMallocAsync(&values, 4096, stream));
  OK(cudaMemsetAsync(values, 0, 4096, stream));
  add<<<1, 32, 0, stream>>>(values, 6);
  EQUAL(value_at(values + 31), 6);
  OK(cudaFreeAsync(values, stream));
  OK(cudaStreamSynchronize(stream));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &bytes));
  EQUAL(bytes, 4096);
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &bytes));
  EQUAL(bytes, 0);
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
  EQUAL(bytes, 32 << 20);
  OK(cudaMemPoolTrimTo(pool, 0));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes));
  EQUAL(bytes, 0);
  OK(cudaStreamDestroy(stream));
}
