! Jumps that stay inside an iteration are no obstacle.
! RUN: %verdicts
! RUN: %compare
      PROGRAM JUMPS
      INTEGER A(20, 20)
      K = 0
! CHECK: :[[@LINE+1]]: parallelized
    5 DO 20 J = 1, 20
         DO 10 I = 1, 20
            A(I, J) = K
            IF (I - J) 10, 7, 8
    7       A(I, J) = 1
            GOTO (10, 8), MOD(I, 3)
            A(I, J) = 9
    8       A(I, J) = A(I, J) + 2
   10    CONTINUE
   20 CONTINUE
      K = K + 1
      IF (K .LT. 3) GOTO 5
! CHECK: :[[@LINE+1]]: parallelized
      DO 30 J = 1, 20
      DO 30 I = 1, 20
         IF (I .EQ. 4) GOTO 30
         A(I, J) = A(I, J) + K
   30 CONTINUE
      PRINT *, I, J
! CHECK: :[[@LINE+1]]: parallelized
      DO 50 J = 1, 20
         M = J
   40    A(1, J) = A(1, J) + M
         M = M/2
         IF (M .GT. 0) GOTO 40
   50 CONTINUE
! The jump skips the assignment that would make M private.
! CHECK: :[[@LINE+1]]: sequential: 'm'
      DO 70 J = 1, 20
         IF (MOD(A(2, J), 2) .EQ. 0) GOTO 60
         M = J
   60    A(3, J) = M
   70 CONTINUE
! CHECK: :[[@LINE+1]]: sequential: line [[@LINE+2]] can leave the loop early
      DO 80 J = 1, 20
         IF (A(1, J) .GT. 20) GOTO 90
         A(1, J) = 0
   80 CONTINUE
   90 PRINT *, J, A
      END
