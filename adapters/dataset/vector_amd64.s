//go:build !purego

#include "textflag.h"

// FIELD ends span i at the lowest separator in AX, and starts the next one after it.
#define FIELD(i) \
	TZCNTQ AX, DX; \
	BLSRQ  AX, AX; \
	ADDL   R8, DX; \
	MOVL   DX, (8*i+4)(R11); \
	INCL   DX; \
	MOVL   DX, (8*i+8)(R11)

// func findFieldsAVX2(room []span, text []byte, from, end int, separator byte) int
TEXT ·findFieldsAVX2(SB), NOSPLIT, $0-80
	MOVQ         room_base+0(FP), DI // the span that is open
	MOVQ         text_base+24(FP), SI
	MOVQ         from+48(FP), R8
	MOVQ         end+56(FP), R9
	MOVBLZX      separator+64(FP), AX
	VMOVD        AX, X0
	VPBROADCASTB X0, Y0
	MOVL         R8, (DI)
	MOVL         $64, R10

chunk:
	// AX gets a bit for each separator in the next 64 bytes of the line.
	VPCMPEQB  (SI)(R8*1), Y0, Y1
	VPCMPEQB  32(SI)(R8*1), Y0, Y2
	VPMOVMSKB Y1, AX
	VPMOVMSKB Y2, BX
	SHLQ      $32, BX
	ORQ       BX, AX
	MOVQ      R9, CX
	SUBQ      R8, CX
	CMPQ      CX, R10
	CMOVQGT   R10, CX
	BZHIQ     CX, AX, AX
	POPCNTQ   AX, CX
	MOVQ      DI, R11
	LEAQ      (DI)(CX*8), DI

group:
	// Writing past the last separator is cheaper than a branch on their number.
	FIELD(0)
	FIELD(1)
	FIELD(2)
	FIELD(3)
	ADDQ  $32, R11
	TESTQ AX, AX
	JNZ   group

	ADDQ $64, R8
	CMPQ R8, R9
	JLT  chunk

	MOVL R9, 4(DI)
	SUBQ room_base+0(FP), DI
	SHRQ $3, DI
	INCQ DI
	MOVQ DI, ret+72(FP)
	VZEROUPPER
	RET

// The 32 bytes at lastBytes+n are a mask of the last n.
DATA  lastBytes<>+32(SB)/8, $-1
DATA  lastBytes<>+40(SB)/8, $-1
DATA  lastBytes<>+48(SB)/8, $-1
DATA  lastBytes<>+56(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $64

DATA  weights<>+0(SB)/8, $1e8
DATA  weights<>+8(SB)/8, $1.0
DATA  weights<>+16(SB)/8, $1e16
DATA  weights<>+24(SB)/8, $1e16
GLOBL weights<>(SB), RODATA|NOPTR, $32

#define SPLAT(value, x, y) \
	MOVL         $value, AX; \
	VMOVD        AX, x; \
	VPBROADCASTD x, y

// func scanDecimalsAVX2(out []float32, text []byte, cells []span, step int, mark byte, tenths *[32]float64) int
TEXT ·scanDecimalsAVX2(SB), NOSPLIT, $0-104
	MOVQ         out_base+0(FP), DI
	MOVQ         text_base+24(FP), SI
	MOVQ         cells_base+48(FP), R8
	MOVQ         step+72(FP), R9
	MOVQ         tenths+88(FP), R10
	LEAQ         lastBytes<>(SB), R11
	MOVBLZX      mark+80(FP), AX
	VMOVD        AX, X8
	VPBROADCASTB X8, Y8
	SPLAT(0x30303030, X9, Y9)   // '0'
	SPLAT(0x09090909, X10, Y10)
	SPLAT(0x010a010a, X11, Y11) // 10, 1
	SPLAT(0x00010064, X12, Y12) // 100, 1
	SPLAT(0x00012710, X13, Y13) // 10000, 1
	XORL         R12, R12       // cells read

cell:
	// The cell is the last BX of the 32 bytes before DX, and R13 is 1 for a minus.
	MOVL  (R8), AX
	MOVL  4(R8), DX
	CMPL  DX, $33
	JB    done
	MOVL  DX, BX
	SUBL  AX, BX
	LEAL  -1(BX), CX
	CMPL  CX, $31
	JAE   done
	XORL  R13, R13
	CMPB  (SI)(AX*1), $0x2d
	SETEQ R13
	SUBL  R13, BX

	VMOVDQU   -32(SI)(DX*1), Y0
	VPCMPEQB  Y0, Y8, Y1
	VPAND     (R11)(BX*1), Y1, Y1
	VPMOVMSKB Y1, AX
	TESTL     AX, AX
	JZ        integer

	// CX digits follow the mark. Those before it move up by one to close the gap.
	TZCNTL    AX, CX
	XORL      $31, CX
	DECL      BX
	JZ        done
	VMOVDQU   -33(SI)(DX*1), Y1
	VMOVDQU   (R11)(CX*1), Y2
	VPBLENDVB Y2, Y0, Y1, Y0

digits:
	VPSUBB   Y9, Y0, Y0
	VPAND    (R11)(BX*1), Y0, Y0
	VPSUBUSB Y10, Y0, Y1
	VPTEST   Y1, Y1
	JNZ      done

	// Join neighbours into pairs, fours and eights, and those into a float64.
	VPMADDUBSW   Y11, Y0, Y0
	VPMADDWD     Y12, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSDW    X1, X0, X0
	VPMADDWD     X13, X0, X0
	VPSHUFD      $0xee, X0, X1
	VCVTDQ2PD    X0, X0
	VCVTDQ2PD    X1, X1
	VMULPD       weights<>+16(SB), X0, X0
	VADDPD       X1, X0, X0
	VMULPD       weights<>+0(SB), X0, X0
	VUNPCKHPD    X0, X0, X1
	VADDSD       X1, X0, X0
	VMULSD       (R10)(CX*8), X0, X0

	// Give up within 16 units of the midpoint of two float32s.
	VMOVD X0, AX
	ANDL  $0x1fffffff, AX
	SUBL  $(0x10000000-16), AX
	CMPL  AX, $32
	JBE   done

	VCVTSD2SS X0, X0, X0
	VMOVD     X0, AX
	SHLL      $31, R13
	ORL       R13, AX
	MOVL      AX, (DI)(R12*4)
	LEAQ      (R8)(R9*8), R8
	INCQ      R12
	CMPQ      R12, out_len+8(FP)
	JLT       cell

done:
	MOVQ R12, ret+96(FP)
	VZEROUPPER
	RET

integer:
	// It needs a digit, and with 13 it may be an id.
	XORL CX, CX
	LEAL -1(BX), AX
	CMPL AX, $12
	JB   digits
	JMP  done
