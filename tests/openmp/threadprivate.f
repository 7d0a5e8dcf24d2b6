! A THREADPRIVATE block keeps sequential each loop that reaches it.
! RUN: %verdicts -fopenmp
! RUN: %compare -fopenmp
      PROGRAM MAIN
      INTEGER A(300), B(300)
      COMMON /OWN/ K, L
C$OMP THREADPRIVATE(/OWN/)
      K = 2
      L = 5
C$OMP PARALLEL
C$OMP&COPYIN(/OWN/)
      CALL SHARE(A)
C$OMP END PARALLEL
      L = 7
! CHECK: :[[@LINE+1]]: sequential
      DO 10 I = 1, 300
         A(I) = A(I) + L
   10 CONTINUE
! CHECK: :[[@LINE+1]]: parallel
      DO 20 I = 1, 300
         B(I) = A(I)
C$   &        + I
   20 CONTINUE
C$    DO 30 I = 1, 300
C$       B(I) = B(I) + 1
C$ 30 CONTINUE
      PRINT *, B
      END

      SUBROUTINE SHARE(A)
      INTEGER A(300)
      COMMON /OWN/ K, L
C$OMP THREADPRIVATE(/OWN/)
C$OMP DO
      DO 10 I = 1, 300
         A(I) = K*I + L
   10 CONTINUE
      END
