#include "x64/notes.h"

void x64_note_control_flow_features(Object *object, uint32_t features) {
    const struct {
        Elf64_Nhdr header;
        char owner[4];
        uint32_t property, size, features, padding;
    } note = {{4, 16, NT_GNU_PROPERTY_TYPE_0}, "GNU", GNU_PROPERTY_X86_FEATURE_1_AND, sizeof features, features, 0};
    SectionId section = object_section(object, STR(".note.gnu.property"), SHT_NOTE, SHF_ALLOC);
    memcpy(object_bytes(object, section, object_reserve(object, section, sizeof note, 8)), &note, sizeof note);
}
