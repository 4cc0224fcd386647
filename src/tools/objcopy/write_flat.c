// The loaded sections alone, at their load addresses: as raw bytes, or in one of three texts for programming chips.
#include "tools/objcopy/model.h"

enum { FILL_BLOCK = 8192, USUAL_RECORD = 16, LONGEST_TITLE = 40, LONGEST_LINE = 528, INTEL_WINDOW = 0x10000 };
enum { INTEL_DATA, INTEL_END, INTEL_SEGMENT, INTEL_SEGMENT_START, INTEL_UPPER_HALF, INTEL_START };
#define SEGMENTED_LIMIT 0x100000 // what an 8086 reaches

// No record spans two blocks.
typedef struct {
    uint64_t address;
    Str bytes;
} Block;

typedef VEC(Block) Blocks;

static Blocks gather_blocks(Model *model) {
    Blocks blocks = {0};
    Indexes loaded = sections_in_image(model);
    const char *fill = memset(arena_alloc(model->arena, FILL_BLOCK), model->request->gap_fill, FILL_BLOCK);
    uint64_t total = 0;
    VEC_EACH(index, &loaded) {
        const Section *section = model_section(model, *index);
        uint64_t size = section->header.sh_size, end = section->load_address + size;
        total += section->fill_size + MIN(size, INT64_MAX);
        model_check_size(model, total);
        const char *contents = section->contents ? section->contents : pool_alloc(model->arena->pool, size);
        VEC_PUSH(model->arena, &blocks, (Block){section->load_address, {contents, size}});
        for (uint64_t done = 0; done < section->fill_size; done += FILL_BLOCK)
            VEC_PUSH(model->arena, &blocks, (Block){end + done, {fill, MIN(section->fill_size - done, FILL_BLOCK)}});
    }
    return blocks;
}

// ---- Raw bytes

static Image write_binary(const Model *model, Blocks blocks) {
    uint64_t start = blocks.count ? blocks.items->address : 0, size = 0;
    bool has_overlap = false;
    VEC_EACH(block, &blocks) {
        has_overlap |= block->address - start < size;
        size = MAX(size, MIN(block->address - start, INT64_MAX) + block->bytes.length);
    }
    Image image = {0};
    if (!has_overlap) {
        VEC_EACH(block, &blocks)
            image_put(model, &image, block->address - start, block->bytes);
        return image;
    }
    // In an object all sections are at 0, and each covers those before it.
    model_check_size(model, size);
    char *bytes = pool_alloc(model->arena->pool, size);
    VEC_EACH(block, &blocks)
        memcpy(bytes + (block->address - start), block->bytes.data, block->bytes.length);
    image_put(model, &image, 0, (Str){bytes, size});
    return image;
}

// ---- Texts

typedef struct {
    const Model *model;
    Image image;
    char *start, *at, *limit; // of the text that is not yet in the image
    uint8_t sum;              // of the bytes of this line
} Writer;

static void flush(Writer *writer) {
    image_put(writer->model, &writer->image, writer->image.size,
              (Str){writer->start, (size_t)(writer->at - writer->start)});
}

static void start_line(Writer *writer, const char *mark) {
    enum { BUFFER_SIZE = 128 << 10 };
    if (writer->limit - writer->at < LONGEST_LINE) {
        flush(writer);
        writer->start = writer->at = arena_alloc(writer->model->arena, BUFFER_SIZE);
        writer->limit = writer->start + BUFFER_SIZE;
    }
    while (*mark)
        *writer->at++ = *mark++;
    writer->sum = 0;
}

static void end_line(Writer *writer) {
    writer->at = mempcpy(writer->at, "\r\n", 2);
}

static inline void put_bytes(Writer *writer, Str bytes) {
    static const char digits[] = "0123456789ABCDEF";
    char *at = writer->at;
    uint8_t sum = writer->sum;
    for (size_t i = 0; i < bytes.length; i++, at += 2) {
        uint8_t byte = (uint8_t)bytes.data[i];
        at[0] = digits[byte >> 4];
        at[1] = digits[byte & 15];
        sum += byte;
    }
    writer->at = at;
    writer->sum = sum;
}

static void put_number(Writer *writer, uint64_t number, size_t size) {
    number = __builtin_bswap64(number << (64 - 8 * size));
    put_bytes(writer, (Str){(const char *)&number, size});
}

// The top two gigabytes, where kernels live, count as they would on a 32-bit machine.
static uint32_t narrow_address(const Writer *writer, uint64_t address, uint64_t size) {
    if ((address > UINT32_MAX && address < (uint64_t)INT32_MIN) || (uint32_t)address + size > (uint64_t)1 << 32)
        model_fail(writer->model, "has the address 0x%lx, but %s holds only 32 bits", address,
                   writer->model->request->output.name);
    return (uint32_t)address;
}

static void intel_record(Writer *writer, uint8_t type, uint32_t offset, Str bytes) {
    start_line(writer, ":");
    put_number(writer, bytes.length << 24 | offset << 8 | type, 4);
    put_bytes(writer, bytes);
    put_number(writer, (uint8_t)-writer->sum, 1);
    end_line(writer);
}

static void intel_number(Writer *writer, uint8_t type, uint32_t number, size_t size) {
    number = __builtin_bswap32(number << (32 - 8 * size));
    intel_record(writer, type, 0, (Str){(const char *)&number, size});
}

static void move_intel_window(Writer *writer, uint32_t from, uint32_t to) {
    if (from && (from < SEGMENTED_LIMIT) != (to < SEGMENTED_LIMIT))
        intel_number(writer, from < SEGMENTED_LIMIT ? INTEL_SEGMENT : INTEL_UPPER_HALF, 0, 2);
    if (to < SEGMENTED_LIMIT)
        intel_number(writer, INTEL_SEGMENT, to >> 4, 2);
    else
        intel_number(writer, INTEL_UPPER_HALF, to >> 16, 2);
}

static void write_intel_hex(Writer *writer, Blocks blocks) {
    uint32_t window = 0;
    VEC_EACH(block, &blocks) {
        uint32_t address = narrow_address(writer, block->address, block->bytes.length);
        for (size_t done = 0, size; done < block->bytes.length; done += size, address += (uint32_t)size) {
            uint32_t offset = address % INTEL_WINDOW;
            if (address - offset != window)
                move_intel_window(writer, window, address - offset);
            window = address - offset;
            size = MIN(MIN(block->bytes.length - done, USUAL_RECORD), INTEL_WINDOW - offset);
            intel_record(writer, INTEL_DATA, offset, (Str){block->bytes.data + done, size});
        }
    }
    uint32_t start = narrow_address(writer, writer->model->header.e_entry, 0);
    if (start >= SEGMENTED_LIMIT)
        intel_number(writer, INTEL_START, start, 4);
    else if (start)
        intel_number(writer, INTEL_SEGMENT_START, start / INTEL_WINDOW << 28 | start % INTEL_WINDOW, 4);
    intel_record(writer, INTEL_END, 0, STR(""));
}

static void s_record(Writer *writer, size_t type, size_t address_size, uint64_t address, Str bytes) {
    start_line(writer, (char[]){'S', (char)('0' + type), '\0'});
    put_number(writer, address_size + bytes.length + 1, 1);
    put_number(writer, address, address_size);
    put_bytes(writer, bytes);
    put_number(writer, (uint8_t)~writer->sum, 1);
    end_line(writer);
}

// S1, S2 and S3 hold data with addresses of 2, 3 and 4 bytes. S9, S8 and S7 end each kind, with the start address.
static void write_s_records(Writer *writer, Blocks blocks, Str title) {
    const Request *request = writer->model->request;
    uint64_t highest = request->forces_s3 ? UINT32_MAX : narrow_address(writer, writer->model->header.e_entry, 0);
    VEC_EACH(block, &blocks)
        highest = MAX(highest, narrow_address(writer, block->address, block->bytes.length) + block->bytes.length - 1);
    size_t address_size = highest >> 24 ? 4 : highest >> 16 ? 3 : 2;
    size_t length = MIN(request->record_length, UINT8_MAX - address_size - 1);
    s_record(writer, 0, 2, 0, (Str){title.data, MIN(title.length, LONGEST_TITLE)});
    VEC_EACH(block, &blocks)
        for (size_t done = 0; done < block->bytes.length; done += length)
            s_record(writer, address_size - 1, address_size, block->address + done,
                     (Str){block->bytes.data + done, MIN(block->bytes.length - done, length)});
    s_record(writer, 11 - address_size, address_size, writer->model->header.e_entry, STR(""));
}

static void verilog_line(Writer *writer, Str bytes, size_t word_size) {
    start_line(writer, "");
    for (size_t done = 0; done < bytes.length; done += word_size) {
        if (done)
            *writer->at++ = ' ';
        for (size_t i = MIN(done + word_size, bytes.length); i > done; i--)
            put_bytes(writer, (Str){bytes.data + i - 1, 1});
    }
    end_line(writer);
}

static void write_verilog(Writer *writer, Blocks blocks) {
    size_t word_size = writer->model->request->word_size;
    VEC_EACH(block, &blocks) {
        if (block->address % word_size)
            model_fail(writer->model, "has a section at 0x%lx, which is not a multiple of the data width",
                       block->address);
        uint64_t address = block->address / word_size;
        start_line(writer, "@");
        put_number(writer, address, address > UINT32_MAX ? 8 : 4);
        end_line(writer);
        for (size_t done = 0; done < block->bytes.length; done += USUAL_RECORD)
            verilog_line(writer, (Str){block->bytes.data + done, MIN(block->bytes.length - done, USUAL_RECORD)},
                         word_size);
    }
}

Image write_flat(Model *model, const char *title) {
    Format format = model->request->output.format;
    Blocks blocks = gather_blocks(model);
    if (format == FORMAT_BINARY)
        return write_binary(model, blocks);
    Writer writer = {.model = model};
    if (format == FORMAT_INTEL_HEX)
        write_intel_hex(&writer, blocks);
    else if (format == FORMAT_S_RECORDS)
        write_s_records(&writer, blocks, str_from(title));
    else
        write_verilog(&writer, blocks);
    flush(&writer);
    return writer.image;
}
