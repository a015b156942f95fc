# SPDX-License-Identifier: MIT
"""Lines of assembly that several tests start with."""


def bound(member):
    """Gives binding 0 to the storage buffer that %first_StorageBuffer_<member> points into."""
    name = f"%var_StorageBuffer_block_{member}"
    return (f"{name} = OpVariable %ptr_StorageBuffer_block_{member} StorageBuffer;"
            f"OpDecorate {name} DescriptorSet 0; OpDecorate {name} Binding 0")
