// readelf -I: how long the chains of the dynamic hash tables are.
#include "tools/readelf/readelf.h"

typedef struct {
    size_t bucket_count; // 0 if there is no such table
    size_t symbol_count, chained_count;
    VEC(size_t) buckets_by_length;
} Histogram;

// ---- Measuring

static void count_chain(Reading *reading, Histogram *histogram, size_t length) {
    while (histogram->buckets_by_length.count <= length)
        VEC_PUSH(&reading->arena, &histogram->buckets_by_length, 0);
    histogram->buckets_by_length.items[length]++;
    histogram->chained_count += length;
    histogram->bucket_count++;
}

static Histogram refuse(Reading *reading) {
    readelf_check(reading, "is corrupt: a hash table of its symbols has an impossible shape");
    return (Histogram){0};
}

// A symbol is in one chain at most, which bounds the work on a table that loops.
static Histogram measure_sysv(Reading *reading) {
    Histogram histogram = {0};
    Str table = readelf_bytes_at(reading, readelf_dynamic_value(reading, DT_HASH));
    size_t size = !reading->is_32_bit && (reading->machine == EM_S390 || reading->machine == EM_ALPHA) ? 8 : 4;
    uint64_t bucket_count = readelf_take_number(reading, &table, size);
    histogram.symbol_count = readelf_take_number(reading, &table, size);
    if (bucket_count > table.length / size || histogram.symbol_count > table.length / size - bucket_count)
        return refuse(reading);
    for (Str buckets = readelf_take(&table, bucket_count * size); buckets.length;) {
        size_t length = 0;
        for (uint64_t symbol = readelf_take_number(reading, &buckets, size); symbol; length++) {
            if (symbol >= histogram.symbol_count || histogram.chained_count + length >= histogram.symbol_count)
                return refuse(reading);
            symbol = elf_number(&reading->file, table.data + symbol * size, size);
        }
        count_chain(reading, &histogram, length);
    }
    return histogram;
}

static Histogram measure_gnu(Reading *reading) {
    enum { WORD = sizeof(ElfWord) };
    Histogram histogram = {0};
    Str table = readelf_bytes_at(reading, readelf_dynamic_value(reading, DT_GNU_HASH));
    uint64_t bucket_count = readelf_take_number(reading, &table, WORD);
    uint64_t first_symbol = readelf_take_number(reading, &table, WORD);
    uint64_t filter_count = readelf_take_number(reading, &table, WORD);
    readelf_take(&table, WORD + filter_count * readelf_word_size(reading));
    if (bucket_count > table.length / WORD)
        return refuse(reading);
    const ElfWord *buckets =
        elf_records(&reading->arena, &reading->file, ELF_WORD, readelf_take(&table, bucket_count * WORD), NULL);
    size_t room = table.length / WORD, low_byte = elf_is_big_endian(&reading->file) ? WORD - 1 : 0;
    for (size_t i = 0; i < bucket_count; i++) {
        size_t length = 0;
        for (bool is_last = !buckets[i]; !is_last; length++) {
            uint64_t link = buckets[i] - first_symbol + length;
            if (link >= room || histogram.chained_count + length >= room)
                return refuse(reading);
            is_last = table.data[link * WORD + low_byte] & 1;
        }
        count_chain(reading, &histogram, length);
        histogram.symbol_count = MAX(histogram.symbol_count, buckets[i] + length);
    }
    return histogram.chained_count ? histogram : (Histogram){.symbol_count = first_symbol};
}

size_t readelf_hashed_symbol_count(Reading *reading) {
    size_t count = measure_sysv(reading).symbol_count;
    return count ? count : measure_gnu(reading).symbol_count;
}

// ---- Showing

static void show_histogram(Text *out, const char *table, Histogram histogram) {
    if (!histogram.bucket_count)
        return;
    text_format(out, "\nHistogram for %sbucket list length (total of %zu bucket%s):\n", table, histogram.bucket_count,
                histogram.bucket_count == 1 ? "" : "s");
    text_put(out, " Length  Number     % of total  Coverage\n");
    size_t covered = 0;
    for (size_t length = 0; length < histogram.buckets_by_length.count; length++) {
        size_t count = histogram.buckets_by_length.items[length];
        covered += count * length;
        text_format(out, "%7zu  %-10zu (%5.1f%%)", length, count, (double)count * 100 / (double)histogram.bucket_count);
        if (length)
            text_format(out, "    %5.1f%%", (double)covered * 100 / (double)histogram.chained_count);
        text_char(out, '\n');
    }
}

void readelf_show_histograms(Reading *reading) {
    show_histogram(reading->out, "", measure_sysv(reading));
    show_histogram(reading->out, "`.gnu.hash' ", measure_gnu(reading));
}

static void add_histogram(Json *json, const char *tag, Histogram histogram) {
    if (!histogram.bucket_count)
        return;
    json_open(json, NULL, '{');
    json_string(json, "tag", tag);
    json_open(json, "buckets_by_length", '[');
    VEC_EACH(count, &histogram.buckets_by_length)
        json_unsigned(json, NULL, *count);
    json_close(json, ']');
    json_close(json, '}');
}

void readelf_histograms_json(Reading *reading) {
    json_open(&reading->json, "hash_tables", '[');
    add_histogram(&reading->json, "HASH", measure_sysv(reading));
    add_histogram(&reading->json, "GNU_HASH", measure_gnu(reading));
    json_close(&reading->json, ']');
}
