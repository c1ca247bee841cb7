// mma.sync in its shapes and types, on registers that come straight from pools of small values of each type.
template <class Word>
struct Operands {
  Word a[8], b[4], d[4];
  unsigned*& out;
  __device__ Operands(const unsigned char* bytes, int input_pool, int sum_pool, unsigned*& out) : out(out) {
    const Word *inputs = (const Word*)(bytes + 4096 * input_pool), *sums = (const Word*)(bytes + 4096 * sum_pool);
    for (int i = 0; i < 8; ++i) a[i] = inputs[32 * i + threadIdx.x];
    for (int i = 0; i < 4; ++i) b[i] = inputs[32 * (8 + i) + threadIdx.x], d[i] = sums[32 * (12 + i) + threadIdx.x];
  }
  __device__ ~Operands() {
    for (int i = 0; i < 4; ++i) ((Word*)out)[32 * i + threadIdx.x] = d[i];
    out += 256;
  }
};

__global__ void products(const unsigned char* bytes, unsigned* out) {
  {
    Operands<unsigned> o(bytes, 0, 2, out);
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 0, 0, out);
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 "
                 "{%0, %1}, {%2, %3}, {%4}, {%0, %1};"
                 : "+r"(o.d[0]), "+r"(o.d[1])
                 : "r"(o.a[0]), "r"(o.a[1]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 0, 0, out);
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 "
                 "{%0, %1}, {%2, %3, %4, %5}, {%6, %7}, {%0, %1};"
                 : "+r"(o.d[0]), "+r"(o.d[1])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<unsigned> o(bytes, 1, 2, out);
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 1, 2, out);
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<unsigned> o(bytes, 2, 2, out);
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 2, 2, out);
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<unsigned> o(bytes, 3, 2, out);
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e4m3.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 "
                 "{%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(o.d[0]), "+r"(o.d[1])
                 : "r"(o.a[0]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.u8.s8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    o.d[0] = 0x7ffff000;
    asm volatile("mma.sync.aligned.m16n8k32.row.col.satfinite.s32.u8.u8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m8n8k32.row.col.s32.s4.u4.s32 "
                 "{%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(o.d[0]), "+r"(o.d[1])
                 : "r"(o.a[0]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u4.u4.s32 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m16n8k64.row.col.s32.s4.s4.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.and.popc "
                 "{%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+r"(o.d[0]), "+r"(o.d[1])
                 : "r"(o.a[0]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m16n8k128.row.col.s32.b1.b1.s32.xor.popc "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]),
                   "r"(o.b[0]));
  }
  {
    Operands<unsigned> o(bytes, 4, 4, out);
    asm volatile("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(o.d[0]), "+r"(o.d[1]), "+r"(o.d[2]), "+r"(o.d[3])
                 : "r"(o.a[0]), "r"(o.a[1]), "r"(o.a[2]), "r"(o.a[3]),
                   "r"(o.b[0]), "r"(o.b[1]));
  }
  {
    Operands<double> o(bytes, 5, 5, out);
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 "
                 "{%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(o.d[0]), "+d"(o.d[1])
                 : "d"(o.a[0]),
                   "d"(o.b[0]));
  }
  {
    Operands<double> o(bytes, 5, 5, out);
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(o.d[0]), "+d"(o.d[1]), "+d"(o.d[2]), "+d"(o.d[3])
                 : "d"(o.a[0]), "d"(o.a[1]),
                   "d"(o.b[0]));
  }
  {
    Operands<double> o(bytes, 5, 5, out);
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+d"(o.d[0]), "+d"(o.d[1]), "+d"(o.d[2]), "+d"(o.d[3])
                 : "d"(o.a[0]), "d"(o.a[1]), "d"(o.a[2]), "d"(o.a[3]),
                   "d"(o.b[0]), "d"(o.b[1]));
  }
  {
    Operands<double> o(bytes, 5, 5, out);
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
                 : "+d"(o.d[0]), "+d"(o.d[1]), "+d"(o.d[2]), "+d"(o.d[3])
                 : "d"(o.a[0]), "d"(o.a[1]), "d"(o.a[2]), "d"(o.a[3]), "d"(o.a[4]), "d"(o.a[5]), "d"(o.a[6]), "d"(o.a[7]),
                   "d"(o.b[0]), "d"(o.b[1]), "d"(o.b[2]), "d"(o.b[3]));
  }
}
