! Callees keep work space in COMMON, SAVE and local arrays.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fno-automatic
! RUN: %compare -fdefault-real-8 -fdefault-double-8
      PROGRAM WORK
      DOUBLE PRECISION A(50), W
      COMMON /SPACE/ W(30), N
      N = 30 + IARGC()
! CHECK: :[[@LINE+2]]: parallelized
! CHECK: 'w' is private, and its last value is kept
      DO 10 I = 1, 50
         CALL FILL(I)
         CALL GATHER(A(I))
   10 CONTINUE
      PRINT *, W
! CHECK: :[[@LINE+1]]: pipelined: '{{w|v}}'
      DO 20 I = 1, 50
         CALL GATHER(A(I))
         CALL FILL(I)
   20 CONTINUE
! CHECK: :[[@LINE+1]]: parallelized
      DO 30 I = 1, 50
         CALL SAVED(A(I), N)
   30 CONTINUE
! CHECK: :[[@LINE+1]]: sequential: 'past'
      DO 40 I = 1, 50
         CALL DELAY(A(I))
   40 CONTINUE
! CHECK: :[[@LINE+1]]: parallelized
      DO 50 I = 1, 50
         A(I) = A(I) + LOOKUP(I)
   50 CONTINUE
      PRINT *, A
      END

      SUBROUTINE FILL(I)
      DOUBLE PRECISION W
      COMMON /SPACE/ W(30), N
      DO 10 J = 1, N
   10 W(J) = I + J
      END

! It has its own names for the block.
      SUBROUTINE GATHER(R)
      DOUBLE PRECISION R, V
      COMMON /SPACE/ V(30), M
      R = 0
      DO 10 J = 1, M
   10 R = R + V(J)*J
      END

      SUBROUTINE SAVED(R, N)
      DOUBLE PRECISION R, T(30)
      SAVE T
      DO 10 J = 1, N
   10 T(J) = R + J
      DO 20 J = 1, N
   20 R = R + T(N + 1 - J)
      END

      SUBROUTINE DELAY(R)
      DOUBLE PRECISION R, PAST(2)
      DATA PAST /2*0D0/
      PAST(2) = PAST(1)
      PAST(1) = R
      R = PAST(2)
      END

      FUNCTION LOOKUP(I)
      INTEGER TABLE(2, 3)
      DATA TABLE /1, 2, 3*4, 6/
      LOOKUP = TABLE(MOD(I, 2) + 1, MOD(I, 3) + 1)
      END
